// A ledger that cannot shrink in steps is rewritten once, which holds calls up for some seconds.
import { setTimeout as sleep } from 'node:timers/promises';
import { map } from 'fp-ts/lib/Either.js';
import type { Knex } from 'knex';
import type { Folded, Result } from '../../ports/index.js';
import type { Connection } from './connection.js';
import { DIMENSION_COLUMNS, sumsOfAttempts, TOTAL_COLUMNS } from './reports.js';

/** Few enough that a call which meets the lock hardly notices. */
const CALLS_PER_STEP = 4000;
/** Lets other processes write between steps. */
const PAUSE_MS = 25;

/** Gives a query for the oldest rows of a table, as many as one step takes. */
async function oldest(transaction: Knex, table: string, before: number): Promise<() => Knex.QueryBuilder> {
  const older = (time: number): Knex.QueryBuilder => transaction(table).where('started_at', '<', time);
  const [last] = (await older(before)
    .orderBy('started_at')
    .offset(CALLS_PER_STEP)
    .limit(1)
    .pluck('started_at')) as number[];
  return () => older(last === undefined ? before : last + 1);
}

/** Folds the oldest calls, and gives how many. Totals keep every dimension, so any grouping of them is still exact. */
async function foldOldest(transaction: Knex, before: number): Promise<number> {
  const attempts = await oldest(transaction, 'attempts', before);
  const columns = [...DIMENSION_COLUMNS, ...TOTAL_COLUMNS];
  const sums = sumsOfAttempts(transaction, attempts(), DIMENSION_COLUMNS).as('sums');
  await transaction
    .into(transaction.raw('daily_totals (??)', [columns]))
    .insert(transaction.select(columns).from(sums));
  // Claude's calls are in their days' sums already.
  const claudeCalls = await oldest(transaction, 'claude_calls', before);
  return (await attempts().delete()) + (await claudeCalls().delete());
}

/** Each step stands by itself, so an interruption loses nothing. */
export async function fold(connection: Connection, before: number): Promise<Result<Folded>> {
  const bytesBefore = await connection.use((database) => database.bytes());
  if (bytesBefore._tag === 'Left') return bytesBefore;
  let calls = 0;
  for (;;) {
    const step = await connection.write((transaction) => foldOldest(transaction, before));
    if (step._tag === 'Left') return step;
    if (step.right === 0) break;
    calls += step.right;
    await sleep(PAUSE_MS);
  }
  for (;;) {
    const hasMore = await connection.use((database) => database.shrink());
    if (hasMore._tag === 'Left') return hasMore;
    if (!hasMore.right) break;
    await sleep(PAUSE_MS);
  }
  const bytesAfter = await connection.use((database) => database.bytes());
  return map((bytes: number) => ({ calls, bytesBefore: bytesBefore.right, bytes }))(bytesAfter);
}
