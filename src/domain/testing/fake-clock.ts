import type { Clock } from '../../ports/index.js';

/** A clock that moves only when told to. */
export class FakeClock implements Clock {
  readonly #timers = new Set<{ at: number; action: () => void }>();
  #time: number;

  constructor(start = Date.UTC(2030, 0, 15, 12)) {
    this.#time = start;
  }

  now(): number {
    return this.#time;
  }

  after(ms: number, action: () => void): () => void {
    const timer = { at: this.#time + ms, action };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /** Fires the timers that fall due, in order, and lets the code that waits on each of them run. */
  async advance(ms: number): Promise<void> {
    const end = this.#time + ms;
    for (;;) {
      await new Promise((resolve) => setImmediate(resolve));
      const [due] = [...this.#timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!due) break;
      this.#timers.delete(due);
      this.#time = due.at;
      due.action();
    }
    this.#time = end;
  }
}
