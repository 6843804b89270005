/** A map that forgets the entries that were set longest ago, so that a long-lived process stays small. */
export class RecentMap<Key, Value> extends Map<Key, Value> {
  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (this.size > this.capacity) this.delete(this.keys().next().value as Key);
    return this;
  }

  /** The key's value, which is made if there is none. Either way it becomes the most recent. */
  memo(key: Key, make: (key: Key) => Value): Value {
    const value = this.get(key) ?? make(key);
    this.set(key, value);
    return value;
  }
}
