// What a process and the team's database tell each other in one round trip. Every time is by the database's clock.
import { certaintyOf } from '../../../domain/money/estimates.js';
import type { Attempt, Balance, Nanos, TeamMeter } from '../../../ports/index.js';
import { toRow, type Row } from '../../store/rows.js';

export interface SharedCall {
  /** If the database has held or recorded the call, the start that it has stands. No start is later than now. */
  readonly attempt: Attempt;
  /** What it counts against the caps. */
  readonly amount: Nanos;
}

/** Its `attempt` and `amount` are recorded if the lease lapses. */
export interface Hold extends SharedCall {
  readonly held: Nanos;
  /** It starts now, and is taken only while the database's caps have room. Any other is of a call that is running. */
  readonly needsRoom: boolean;
}

/** A time in which a process's exchanges went through without a break. */
export interface Watched {
  readonly from: number;
  readonly to: number;
}

/** Its parts are done in this order, all or none. To repeat one changes nothing. */
export interface Exchange {
  readonly member: string;
  /** Names the process. Each exchange renews it. */
  readonly lease: string;
  /** Only a lease that was not renewed in this time can lapse. */
  readonly watched?: Watched;
  /** Each releases its hold, under any lease of the member. */
  readonly rows?: readonly SharedCall[];
  /** The ids of calls that were held and never made. */
  readonly withdrawn?: readonly string[];
  readonly holds?: readonly Hold[];
}

export interface HoldResult {
  readonly id: string;
  /** Not if a cap was full, or the call has ended. */
  readonly isTaken: boolean;
  /** As the hold met them, without itself. */
  readonly team: Balance;
  readonly member: Balance;
}

/** The team's day, after the exchange. */
export interface Reply {
  readonly now: number;
  readonly team: TeamMeter;
  /** All who have joined, by name. */
  readonly members: readonly (TeamMeter & { readonly name: string })[];
  readonly holds: readonly HoldResult[];
  /** The ids of all holds under the lease. A running call that is missing has lapsed, and is to be held again. */
  readonly holding: readonly string[];
}

const LARGEST_INTEGER = 2 ** 31 - 1;
const NARROW_COLUMNS = new Set(['duration_ms', 'mends']);

/** SQLite keeps any number. One that PostgreSQL refuses would keep its call's cost out of the cap. */
const fitted = (value: number, largest = Number.MAX_SAFE_INTEGER): number =>
  Math.max(0, Math.min(Math.round(value) || 0, largest));

const inWholeNumbers = (row: Row): Row =>
  Object.fromEntries(
    Object.entries(row).map(([column, value]) => [
      column,
      typeof value === 'number' ? fitted(value, NARROW_COLUMNS.has(column) ? LARGEST_INTEGER : undefined) : value,
    ]),
  );

const rowOf = ({ attempt, amount }: SharedCall): Row =>
  inWholeNumbers({ ...toRow(attempt, attempt), amount, certainty: certaintyOf(attempt) });

/** The argument of `sonata.exchange`. */
export const requestOf = (
  { member, lease, watched, rows = [], withdrawn = [], holds = [] }: Exchange,
  version: number,
): string =>
  JSON.stringify({
    version,
    member,
    lease,
    watched,
    rows: rows.map(rowOf),
    withdrawn,
    holds: holds.map((hold) => ({
      id: hold.attempt.id,
      held: fitted(hold.held),
      needs_room: hold.needsRoom,
      if_orphaned: rowOf(hold),
    })),
  });
