import { right } from 'fp-ts/lib/Either.js';
import { TEAM_ACCOUNT } from '../../domain/money/team-accounts.js';
import type { Attempt, AttemptStart, Reservation, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { teamAmountOf } from '../store/accounts.js';
import type { ClockReading, Entry, Outbox, Unsent } from '../store/outbox.js';
import { openConnection, type TeamConnection } from './connection/connection.js';
import type { Exchange, Hold, Reply, SharedCall, Watched } from './database/exchange.js';
import { TeamDatabase } from './database/team-database.js';
import { databaseTime, startOf } from './figures.js';
import type { Membership } from './membership.js';
import { projectName } from './project-name.js';
import { sharedAttempt, sharedId } from './shared.js';

const BATCH = 200;
const QUERY_MS = 3000;
/** The time of day and the time that has passed differ by more once the clock was set, or the machine slept. */
const DRIFT_MS = 1000;
/** A longer pause between replies is a break, in which others may not have got through either. */
const BREAK_MS = 3000;

const extended = (watched: Watched | undefined, now: number): Watched => ({
  from: watched && Math.abs(now - watched.to) < BREAK_MS ? watched.from : now,
  to: now,
});

export interface Call {
  readonly start: AttemptStart;
  readonly reservation: Reservation;
}

export interface Delivery {
  readonly reply: Reply;
  readonly reading: ClockReading;
  /** The rows that had to wait for a later one. */
  readonly rest: Unsent;
}

type Sent = Omit<Delivery, 'rest'>;

const shared = async (attempt: Attempt, startedAt: number): Promise<Attempt> =>
  sharedAttempt({ ...attempt, startedAt }, attempt.project && (await projectName(attempt.project)));

const rowOf = async (entry: Entry, reading: ClockReading): Promise<SharedCall> => ({
  attempt: await shared(entry.attempt, startOf(entry, reading)),
  amount: entry.amount,
});

async function holdOf({ start, reservation }: Call, needsRoom: boolean, reading: ClockReading): Promise<Hold> {
  const { held, ifOrphaned } = reservation;
  return {
    attempt: await shared({ ...start, ...ifOrphaned.end }, databaseTime(reading, start.startedAt)),
    amount: teamAmountOf(ifOrphaned),
    held: Math.ceil(held[TEAM_ACCOUNT] ?? 0),
    needsRoom,
  };
}

/** Makes the database agree with this machine: it gets the outbox's rows, and holds just the calls that are running. */
export class Sender {
  readonly #lease = crypto.randomUUID();
  /** These and the sets are keyed by the ids that the database knows. */
  readonly #running = new Map<string, Call>();
  readonly #asked = new Set<string>();
  readonly #withdrawn = new Set<string>();
  #holding: ReadonlySet<string> = new Set();
  #clock: { readonly reading: ClockReading; readonly elapsed: number } | undefined;
  #watched: Watched | undefined;
  #open: { readonly url: string; readonly connection: TeamConnection } | undefined;
  #isClosed = false;

  constructor(
    private readonly membership: () => Membership,
    private readonly outbox: Outbox,
  ) {}

  keep(call: Call): void {
    this.#running.set(sharedId(call.start.id), call);
  }

  release(id: string): void {
    this.#running.delete(sharedId(id));
    this.#asked.delete(sharedId(id));
  }

  /** A hold whose reply was lost may have lapsed into an estimate, which this takes back too. */
  withdraw(id: string): void {
    if (this.#asked.has(sharedId(id))) this.#withdrawn.add(sharedId(id));
    this.release(id);
  }

  /** One round trip, unless the database's clock is not known yet or it rejects a row. */
  async deliver(asks: readonly Call[]): Promise<Result<Delivery>> {
    // Before the outbox is read, so that a hold goes only with its row or after it.
    const strays = [...this.#holding].filter((id) => !this.#running.has(id));
    const queued = await this.outbox.newest(this.membership().address, BATCH);
    if (queued._tag === 'Left') return queued;
    const { entries, rest } = queued.right;
    const unheld = [...this.#running].flatMap(([id, call]) => (this.#holding.has(id) ? [] : call));
    const reading = await this.#reading(entries.length + unheld.length > 0);
    if (reading._tag === 'Left') return reading;

    const withdrawn = [...this.#withdrawn, ...(rest.entries === 0 ? strays : [])];
    const holds = await Promise.all([
      ...unheld.map((call) => holdOf(call, false, reading.right)),
      ...asks.map((call) => holdOf(call, true, reading.right)),
    ]);
    for (const { start } of asks) this.#asked.add(sharedId(start.id));
    let sent = await this.#send(entries, reading.right, { withdrawn, holds });
    if (sent._tag === 'Left' && sent.left.kind === 'bad-input' && entries.length > 0) {
      const sifted = await this.#sift(entries, reading.right);
      sent = sifted._tag === 'Left' ? sifted : await this.#send([], reading.right, { withdrawn, holds });
    }
    if (sent._tag === 'Left') return sent;
    for (const id of withdrawn) this.#withdrawn.delete(id);
    for (const { id, isTaken } of sent.right.reply.holds) if (!isTaken) this.release(id);
    return right({ ...sent.right, rest });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#open?.connection.close();
  }

  /** Times are moved onto the database's clock only by a reading that still holds. */
  async #reading(isNeeded: boolean): Promise<Result<ClockReading>> {
    const { reading, elapsed } = this.#clock ?? { reading: this.membership().seen.reading, elapsed: Infinity };
    const drift = Date.now() - reading.machine - (performance.now() - elapsed);
    if (!isNeeded || Math.abs(drift) < DRIFT_MS) return right(reading);
    const sent = await this.#send([], reading);
    return sent._tag === 'Left' ? sent : right(sent.right.reading);
  }

  /** Sends halves, down to the entries that the database rejects, and sets those aside. */
  async #sift(entries: readonly Entry[], reading: ClockReading): Promise<Result<unknown>> {
    const sent = await this.#send(entries, reading);
    if (sent._tag === 'Right' || sent.left.kind !== 'bad-input') return sent;
    const [first, second] = entries;
    if (!first) return sent;
    if (!second) return this.outbox.setAside(first);
    const half = await this.#sift(entries.slice(0, entries.length / 2), reading);
    return half._tag === 'Left' ? half : this.#sift(entries.slice(entries.length / 2), reading);
  }

  /** An entry that stays in the outbox after it was sent is sent again, and the database keeps it once. */
  async #send(
    entries: readonly Entry[],
    known: ClockReading,
    parts: Pick<Exchange, 'withdrawn' | 'holds'> = {},
  ): Promise<Result<Sent>> {
    const rows = await Promise.all(entries.map((entry) => rowOf(entry, known)));
    const database = this.#database();
    if (database._tag === 'Left') return database;
    const { member } = this.membership();
    const replied = await database.right.exchange({
      member,
      lease: this.#lease,
      watched: this.#watched,
      rows,
      ...parts,
    });
    this.#watched = replied._tag === 'Right' ? extended(this.#watched, replied.right.now) : undefined;
    if (replied._tag === 'Left') return replied;
    const reading = { database: replied.right.now, machine: Date.now() };
    this.#clock = { reading, elapsed: performance.now() };
    this.#holding = new Set(replied.right.holding);
    const removed = entries.length > 0 && !this.#isClosed ? await this.outbox.remove(entries) : right(undefined);
    return removed._tag === 'Left' ? removed : right({ reply: replied.right, reading });
  }

  #database(): Result<TeamDatabase> {
    if (this.#isClosed) return fail('busy', 'Sonata is stopping.');
    const { url } = this.membership();
    if (this.#open?.url !== url) {
      const opened = openConnection(url, { queryMs: QUERY_MS });
      if (opened._tag === 'Left') return fail('unavailable', opened.left.message);
      void this.#open?.connection.close();
      this.#open = { url, connection: opened.right };
    }
    return right(new TeamDatabase(this.#open.connection.knex));
  }
}
