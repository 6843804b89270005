import { right } from 'fp-ts/lib/Either.js';
import type { CapRecords, CapState, Clock, Result, Worker } from '../../ports/index.js';

export class FakeCapRecords implements CapRecords {
  /** When the configs were last written. Unless set, just now. */
  writtenAt?: number;
  #state: CapState = { projects: new Map(), folders: new Map() };
  readonly #workers = new Map<string, Worker>();

  constructor(private readonly clock: Clock) {}

  read(): Result<CapState> {
    return right(this.#state);
  }

  save(state: CapState): Result<void> {
    this.#state = state;
    return right(undefined);
  }

  workers(): Worker[] {
    return [...this.#workers.values()];
  }

  worker(id: string): Worker | undefined {
    return this.#workers.get(id);
  }

  setWorker(worker: Worker): void {
    this.#workers.set(worker.id, worker);
  }

  removeWorker(id: string): void {
    this.#workers.delete(id);
  }

  changedAt(): number {
    return this.writtenAt ?? this.clock.now();
  }
}
