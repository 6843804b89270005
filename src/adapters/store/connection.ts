import { setTimeout as sleep } from 'node:timers/promises';
import { left, right } from 'fp-ts/lib/Either.js';
import type { Knex } from 'knex';
import type { Patience, Result } from '../../ports/index.js';
import { explain, isLocked, openDatabase, type Database } from './sqlite/database.js';

const WAIT_MS: Readonly<Record<Patience, number>> = { full: 5000, brief: 200 };
/** A lock that was not met for this long counts as a new one. */
const SAME_LOCK_MS = 2000;

/** The ledger at a path, opened on first use, and again after a failure or when the file has been replaced. */
export class Connection {
  #database: Database | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #lock: { readonly since: number; readonly lastMet: number } | undefined;

  constructor(private readonly filename: string) {}

  /** Runs `work` again while the ledger is locked. All callers share one full wait for one lock. */
  async use<A>(work: (database: Database) => A | Promise<A>, patience: Patience = 'full'): Promise<Result<A>> {
    for (let pause = 1; ; pause = Math.min(pause * 2, 50)) {
      try {
        const result = await this.#inTurn(() => this.#try(work));
        if (pause > 1) this.#lock = undefined;
        return right(result);
      } catch (error) {
        if (!isLocked(error) || this.#lockedForMs() > WAIT_MS[patience]) {
          const { kind, message } = explain(error);
          return left({ kind, message: `The ledger ${this.filename} cannot be used: ${message}` });
        }
        await sleep(pause * (0.5 + Math.random()));
      }
    }
  }

  read<A>(work: (database: Knex) => Promise<A>): Promise<Result<A>> {
    return this.use(({ reader }) => work(reader));
  }

  write<A>(work: (transaction: Knex, lease: string) => Promise<A>, patience?: Patience): Promise<Result<A>> {
    return this.use(async (database) => {
      const result = await database.write((transaction) => work(transaction, database.lease));
      this.#lock = undefined;
      return result;
    }, patience);
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#drop());
  }

  #lockedForMs(): number {
    const now = performance.now();
    const since = this.#lock && now - this.#lock.lastMet < SAME_LOCK_MS ? this.#lock.since : now;
    this.#lock = { since, lastMet: now };
    return now - since;
  }

  #inTurn<A>(work: () => Promise<A>): Promise<A> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #try<A>(work: (database: Database) => A | Promise<A>): Promise<A> {
    try {
      if (this.#database?.isReplaced()) await this.#drop();
      return await work((this.#database ??= await openDatabase(this.filename)));
    } catch (error) {
      // Letting go of the file leaves the user free to mend it.
      if (!isLocked(error)) await this.#drop();
      throw error;
    }
  }

  async #drop(): Promise<void> {
    const database = this.#database;
    this.#database = undefined;
    // A ledger that cannot even be closed is reported by the next use.
    await database?.close().catch(() => undefined);
  }
}
