// Sums of the calls, a batch at a time, so that a report need not read each call. Reports keep them up, and a call's
// own write pays nothing for them. They hold nothing that the calls do not.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Knex } from 'knex';
import { DAY_MS, startOfDay } from '../../domain/money/amounts.js';
import type { AttemptFilter } from '../../ports/index.js';
import type { Connection } from './connection.js';
import {
  DIMENSION_COLUMNS,
  fromAttempts,
  matching,
  sumsOfAttempts,
  sumsOfTotals,
  TOTAL_COLUMNS,
  type Parts,
} from './reports.js';
import type { Database } from './sqlite/database.js';

/** Summing this many takes a few milliseconds, in which a router can do nothing else. */
export const BATCH_CALLS = 2000;

/** As many as a report on the last day stops to sum. A status line or a refusal may be waiting for it. */
export const HURRIED_CALLS = 3 * BATCH_CALLS;

const AGENT_COLUMNS = ['session', 'agent', 'parent_agent', 'task'];
const MODEL_COLUMNS = DIMENSION_COLUMNS.filter((column) => !AGENT_COLUMNS.includes(column));
const DRAFT_COLUMNS = [...DIMENSION_COLUMNS, ...TOTAL_COLUMNS];

/** The `seq` of the last call that is summed. */
const lastSummed = (database: Knex): Knex.QueryBuilder =>
  database('model_summaries').select(database.raw('coalesce(max(batch), 0) as seq'));

async function seqAfter(calls: Knex.QueryBuilder, skipped: number): Promise<number | undefined> {
  return ((await calls.offset(skipped).limit(1).pluck('seq')) as number[])[0];
}

const unsummed = (database: Knex): Knex.QueryBuilder =>
  database('attempts').where('seq', '>', lastSummed(database)).orderBy('seq');

/** The `seq` at which the next batch ends, if there are calls enough for one. */
const nextBatch = (database: Knex): Promise<number | undefined> => seqAfter(unsummed(database), BATCH_CALLS - 1);

const insert = (database: Knex, table: string, columns: string[], rows: Knex.QueryBuilder): Knex.QueryBuilder =>
  database.into(database.raw('?? (??)', [table, columns])).insert(database.select(columns).from(rows.as('sums')));

/** Says whether there may be more. The sums are drafted first, so that the ledger is locked only to copy them. */
async function sumBatch(database: Database): Promise<boolean> {
  const { reader } = database;
  const batch = await nextBatch(reader);
  if (batch === undefined) return false;
  const calls = reader('attempts').where('seq', '>', lastSummed(reader)).where('seq', '<=', batch);
  await reader.raw('create temporary table if not exists draft as select * from agent_summaries limit 0');
  await reader('draft').delete();
  await insert(reader, 'draft', DRAFT_COLUMNS, sumsOfAttempts(reader, calls, DIMENSION_COLUMNS));
  await reader('draft').update({ batch });
  await database.write(async (transaction) => {
    // Another process may have summed these calls meanwhile, or taken one back.
    const drafted = await transaction('draft').sum({ calls: 'attempts' }).first();
    if (drafted?.calls !== BATCH_CALLS || (await nextBatch(transaction)) !== batch) return;
    await insert(transaction, 'agent_summaries', ['batch', ...DRAFT_COLUMNS], transaction('draft'));
    const by = ['batch', ...MODEL_COLUMNS];
    await insert(transaction, 'model_summaries', [...by, ...TOTAL_COLUMNS], sumsOfTotals(transaction('draft'), by));
  });
  return true;
}

/** Whole days come from the summaries. The calls before the first midnight, and after the last batch, are read. */
const fromSummaries: Parts = (database, filter, by) => {
  const midnight = Math.ceil((filter.since ?? 0) / DAY_MS) * DAY_MS;
  const isByAgent = filter.session !== undefined || by.some((column) => AGENT_COLUMNS.includes(column));
  const early = matching(database('attempts'), filter).where('started_at', '<', midnight);
  const late = matching(database('attempts'), { ...filter, since: undefined })
    .where('seq', '>', lastSummed(database))
    // The sum keeps the planner from the index of times, by which it would visit every call of the period.
    .whereRaw('started_at + 0 >= ?', [midnight]);
  return [
    sumsOfAttempts(database, early, by),
    matching(database(isByAgent ? 'agent_summaries' : 'model_summaries'), { ...filter, since: midnight }),
    sumsOfAttempts(database, late, by),
  ];
};

async function isWorthSumming(database: Knex, since: number | undefined, now: number): Promise<boolean> {
  if ((await seqAfter(matching(database('attempts'), { since }), BATCH_CALLS)) === undefined) return false;
  const isHurried = since !== undefined && since >= startOfDay(now - DAY_MS);
  return !isHurried || (await seqAfter(unsummed(database), HURRIED_CALLS)) === undefined;
}

/** The quickest way to a period's sums. If the summaries cannot be brought up to date, it is slower and still right. */
export async function quickestParts(connection: Connection, { since }: AttemptFilter, now: number): Promise<Parts> {
  const isWorthIt = await connection.use(({ reader }) => isWorthSumming(reader, since, now), 'brief');
  if (isWorthIt._tag === 'Left' || !isWorthIt.right) return fromAttempts;
  for (;;) {
    const hasMore = await connection.use(sumBatch, 'brief');
    if (hasMore._tag === 'Left') return fromAttempts;
    if (!hasMore.right) return fromSummaries;
    await letOthersRun();
  }
}
