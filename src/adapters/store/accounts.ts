import { uptime } from 'node:os';
import type { Knex } from 'knex';
import { sumOf } from '../../domain/sum-of.js';
import type { AttemptStart, Balances, Charges, Reservation, Settlement } from '../../ports/index.js';
import { isRunning } from '../system/processes.js';
import { toRow } from './rows.js';

interface Pending {
  readonly id: string;
  readonly pid: number;
  readonly started_at: number;
  readonly held: string;
}

interface Orphan {
  readonly if_orphaned: string;
}

const readOrphan = (row: Orphan): [AttemptStart, Settlement] =>
  JSON.parse(row.if_orphaned) as [AttemptStart, Settlement];

/** No call lasts this long, even on a laptop that sleeps, so the row's pid now names another process. */
const LONGEST_CALL_MS = 30 * 24 * 3_600_000;

function isAlive({ pid, started_at }: Pending): boolean {
  // In a container, a restarted router has the pid of the one that died.
  if (pid === process.pid) return started_at >= Math.floor(performance.timeOrigin);
  return Date.now() - started_at <= Math.min(LONGEST_CALL_MS, uptime() * 1000) && isRunning(pid);
}

export async function hold(database: Knex, start: AttemptStart, { held, ifOrphaned }: Reservation): Promise<void> {
  await database('pending').insert({
    id: start.id,
    pid: process.pid,
    started_at: Date.now(),
    held: JSON.stringify(held),
    if_orphaned: JSON.stringify([start, ifOrphaned]),
  });
}

/** Needs a transaction: the reservation, the row and the totals must change together. */
export async function post(transaction: Knex, start: AttemptStart, { end, charges }: Settlement): Promise<void> {
  await transaction('pending').where({ id: start.id }).delete();
  await transaction('attempts').insert(toRow(start, end));
  for (const [account, spent] of Object.entries(charges))
    await transaction('balances')
      .insert({ account, spent })
      .onConflict('account')
      .merge({ spent: transaction.raw('balances.spent + excluded.spent') });
}

/** Settles what dead processes had reserved, and gives the reservations that stand. */
export async function settleOrphans(transaction: Knex): Promise<Pending[]> {
  const standing: Pending[] = [];
  for (const row of await transaction('pending').select<Pending[]>('id', 'pid', 'started_at', 'held')) {
    if (isAlive(row)) standing.push(row);
    else {
      const orphan = await transaction('pending').where({ id: row.id }).first<Orphan>('if_orphaned');
      await post(transaction, ...readOrphan(orphan));
    }
  }
  return standing;
}

export async function pendingAttempts(database: Knex): Promise<AttemptStart[]> {
  const rows = await database('pending').orderBy('started_at').select<Orphan[]>('if_orphaned');
  return rows.map((row) => readOrphan(row)[0]);
}

export async function readBalances(transaction: Knex, accounts: readonly string[]): Promise<Balances> {
  const pending = await settleOrphans(transaction);
  const held = pending.map((row) => JSON.parse(row.held) as Charges);
  const rows = await transaction('balances')
    .whereIn('account', accounts)
    .select<{ account: string; spent: number }[]>();
  return (account) => ({
    spent: rows.find((row) => row.account === account)?.spent ?? 0,
    reserved: sumOf(held, (charges) => charges[account] ?? 0),
  });
}
