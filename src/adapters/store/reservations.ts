import type { Knex } from 'knex';
import type { Clock, Patience, Result, Store } from '../../ports/index.js';
import { hold, post, readBalances } from './accounts.js';
import type { Connection } from './connection.js';
import { BEAT_MS, LeaseWatch } from './lease-watch.js';
import { lapse, leasesInUse, renew, type Call } from './leases.js';
import type { Share } from './outbox.js';
import { settleUnleased } from './unleased.js';

type Write = (patience: Patience) => Promise<Result<void>>;

/** One process's part in the ledger: it keeps its own reservations, and settles those that nobody keeps. */
export class Reservations {
  readonly #running = new Map<string, Call>();
  /** Settlements that failed and must still happen. */
  readonly #backlog: Write[] = [];
  readonly #watch = new LeaseWatch();
  #hasUnleased = false;
  #isClosed = false;
  #next: { readonly done: Promise<boolean>; readonly cancel: () => void } | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly clock: Clock,
    private readonly share?: Share,
  ) {}

  readonly reserve: Store['reserve'] = async (start, accounts, decide, patience) => {
    const decided = await this.connection.write(async (transaction, lease) => {
      await this.#renew(transaction, lease);
      const decision = decide(await readBalances(transaction, accounts));
      if (decision._tag === 'Right') await hold(transaction, lease, start, decision.right);
      return decision;
    }, patience);
    void this.#nextBeat();
    if (decided._tag === 'Left') return decided;
    const decision = decided.right;
    if (decision._tag === 'Right') this.#running.set(start.id, [start, decision.right]);
    return { ...decided, right: decision._tag === 'Left' ? decision.left : undefined };
  };

  readonly settle: Store['settle'] = async (start, accounts, decide, patience = 'full') => {
    const write: Write = async (wait) => {
      const written = await this.connection.write(
        (transaction) => post(transaction, start, accounts, decide, this.share),
        wait,
      );
      if (written._tag === 'Right') this.#running.delete(start.id);
      return written;
    };
    const result = await write(patience);
    if (result._tag === 'Left') {
      this.#backlog.push(write);
      void this.#nextBeat();
    }
    return result;
  };

  /** Waits until each lease that looks late has been renewed or has lapsed, so that a report has the dead calls. */
  async catchUp(): Promise<void> {
    if (!(await this.#look(0))) return;
    if (this.#hasUnleased) await this.#tend();
    if (this.#hasWork) void this.#nextBeat();
    while (this.#watch.hasDoubts(this.clock.now()) && (await this.#nextBeat()));
  }

  /** One last try at the backlog. What still fails is left to its reservation, which lapses. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#next?.cancel();
    await this.#next?.done;
    await this.#clearBacklog('full');
  }

  get #hasWork(): boolean {
    return this.#running.size > 0 || this.#backlog.length > 0 || !this.#watch.isEmpty || this.#hasUnleased;
  }

  /** Gives whether the beat went well. Beats go on for as long as they have work. */
  #nextBeat(): Promise<boolean> {
    if (this.#isClosed) return Promise.resolve(false);
    if (this.#next) return this.#next.done;
    const stop = new AbortController();
    const due = new Promise<void>((resolve) => {
      const cancelTimer = this.clock.after(BEAT_MS, resolve);
      stop.signal.onabort = () => {
        cancelTimer();
        resolve();
      };
    });
    const done = due.then(async () => {
      const wentWell = !this.#isClosed && (await this.#beat());
      this.#next = undefined;
      if (this.#hasWork) void this.#nextBeat();
      return wentWell;
    });
    this.#next = { done, cancel: () => stop.abort() };
    return done;
  }

  async #beat(): Promise<boolean> {
    // A miss counts only if this process could write when the other did not.
    const wentWell =
      (await this.#look(1)) &&
      (this.#running.size > 0 || this.#watch.hasMisses || this.#hasUnleased ? await this.#tend() : true);
    if (wentWell) await this.#clearBacklog('brief');
    else this.#watch.excuse();
    return wentWell;
  }

  async #look(beats: 0 | 1): Promise<boolean> {
    const looked = await this.connection.use(async ({ reader, lease }) => {
      const leases = await leasesInUse(reader);
      const others = leases.filter(({ id }) => id !== null && id !== lease);
      this.#hasUnleased = leases.some(({ id }) => id === null);
      this.#watch.see(others, beats);
    }, 'brief');
    return looked._tag === 'Right';
  }

  async #tend(): Promise<boolean> {
    const written = await this.connection.write(async (transaction, lease) => {
      if (this.#running.size > 0) await this.#renew(transaction, lease);
      for (const lapsed of this.#watch.lapsed) await lapse(transaction, lapsed, this.share);
      if (this.#hasUnleased) await settleUnleased(transaction, this.clock.now());
    }, 'brief');
    return written._tag === 'Right' && (this.#watch.lapsed.length === 0 || this.#look(0));
  }

  #renew(transaction: Knex, lease: string): Promise<void> {
    return renew(transaction, lease, this.clock.now(), this.#running.values());
  }

  /** One that fails again goes to the back, so that it cannot hold up the rest. */
  async #clearBacklog(patience: Patience): Promise<void> {
    for (let write; (write = this.#backlog.shift());)
      if ((await write(patience))._tag === 'Left') return void this.#backlog.push(write);
  }
}
