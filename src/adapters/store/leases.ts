import type { Knex } from 'knex';
import type { AttemptStart, Reservation } from '../../ports/index.js';
import { holdAgain, post, readPending, type Pending } from './accounts.js';
import type { Share } from './outbox.js';
import { prepared } from './prepared.js';

export interface Lease {
  /** Null for reservations from before leases. */
  readonly id: string | null;
  readonly renewals: number;
  /** By its holder's clock. */
  readonly renewedAt: number;
}

export type Call = readonly [start: AttemptStart, reservation: Reservation];

const countRenewal = prepared<{ id: string; now: number }, number>((database, { id, now }) =>
  database('leases')
    .where({ id })
    .update({ renewals: database.raw('renewals + 1'), renewed_at: now }),
);

/**
 * If the lease is new or has lapsed, the calls that are running get their reservations back under it. Until a frozen
 * process wakes to do so, its calls count only at their estimates, and another process may start calls in that room.
 */
export async function renew(transaction: Knex, id: string, now: number, running: Iterable<Call>): Promise<void> {
  if ((await countRenewal(transaction, { id, now })) > 0) return;
  await dropUnusedLeases(transaction);
  await transaction('leases').insert({ id, renewals: 0, renewed_at: now });
  for (const call of [...running]) await holdAgain(transaction, id, ...call);
}

const selectLeases = prepared<[], Lease[]>((database) =>
  database('pending')
    .leftJoin('leases', 'leases.id', 'pending.lease')
    .distinct('pending.lease as id', 'renewals', 'renewed_at as renewedAt'),
);

/** Those with reservations under them. */
export const leasesInUse = (database: Knex): Promise<Lease[]> => selectLeases(database, []);

/** Settles a lease's reservations as estimates, unless it has been renewed since it was seen. */
export async function lapse(transaction: Knex, { id, renewals }: Lease, share?: Share): Promise<void> {
  if (await transaction('leases').where({ id }).whereNot({ renewals }).first('id')) return;
  for (const row of await transaction('pending').where({ lease: id }).select<Pending[]>('if_orphaned')) {
    const [start, estimate] = readPending(row);
    await post(transaction, start, [], () => estimate, share);
  }
  await dropUnusedLeases(transaction);
}

/** A process that is still running takes its lease anew with its next call. */
async function dropUnusedLeases(transaction: Knex): Promise<void> {
  await transaction('leases').whereNotIn('id', transaction('pending').whereNotNull('lease').select('lease')).delete();
}
