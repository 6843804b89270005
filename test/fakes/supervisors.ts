import { right } from 'fp-ts/lib/Either.js';
import type { Result, Supervisors } from '../../src/ports/index.js';

/** Supervisors that are calls of `supervise` in this process. */
export class FakeSupervisors implements Supervisors {
  readonly alive = new Set<string>();
  /** The run of each sweep, in order. */
  readonly swept: string[] = [];

  constructor(public supervise: (id: string) => Promise<unknown>) {}

  start(id: string): Promise<Result<void>> {
    this.alive.add(id);
    const exit = (): Promise<void> => this.kill(id);
    void this.supervise(id).then(exit, exit);
    return Promise.resolve(right(undefined));
  }

  holdLease(id: string): void {
    this.alive.add(id);
  }

  isAlive(id: string): Promise<boolean> {
    return Promise.resolve(this.alive.has(id));
  }

  wasJustSeen(id: string): boolean {
    return this.alive.has(id);
  }

  kill(id: string): Promise<void> {
    return Promise.resolve(void this.alive.delete(id));
  }

  sweep(id: string): Promise<void> {
    return Promise.resolve(void this.swept.push(id));
  }
}
