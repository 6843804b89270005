/** A map that forgets the entries that were set longest ago, so that a long-lived process stays small. */
export class RecentMap<Key, Value> extends Map<Key, Value> {
  #used = 0;

  /** `capacity` is in the unit of `sizeOf`, which must give the same for a value while it is kept. */
  constructor(
    private readonly capacity: number,
    private readonly sizeOf: (value: Value) => number = () => 1,
  ) {
    super();
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    if (this.sizeOf(value) > this.capacity) return this;
    super.set(key, value);
    this.#used += this.sizeOf(value);
    while (this.#used > this.capacity) this.delete(this.keys().next().value as Key);
    return this;
  }

  override delete(key: Key): boolean {
    if (this.has(key)) this.#used -= this.sizeOf(this.get(key) as Value);
    return super.delete(key);
  }

  override clear(): void {
    this.#used = 0;
    super.clear();
  }

  /** The key's value, which is made if there is none. Either way it becomes the most recent. */
  memo(key: Key, make: (key: Key) => Value): Value {
    const value = this.get(key) ?? make(key);
    this.set(key, value);
    return value;
  }
}
