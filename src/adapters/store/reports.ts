import type { Knex } from 'knex';
import type { Attempt, AttemptFilter, Dimension, Group, Sums, WholeTask } from '../../ports/index.js';
import { columnsOf, COST, fromRow, pick, USAGE, type Row } from './rows.js';

/** An agent's parent is still running, so its rows are among the latest. */
const PARENT_SEARCH_ROWS = 5000;

const DIMENSIONS: Readonly<Record<Exclude<Dimension, 'member'>, true>> = {
  ...{ day: true, outcome: true, project: true, session: true, agent: true, parentAgent: true, task: true },
  ...{ alias: true, role: true, tier: true, route: true, model: true, gateway: true, modelId: true },
  ...{ effort: true, sessionModel: true },
};
const SUMMED = [...USAGE, ...COST, ...columnsOf(['estimated', 'mends', 'durationMs'])];
const SUMS = [...USAGE, ...COST, ...columnsOf(['estimated', 'mends', 'attempts', 'answered'])];

const names = (columns: readonly (readonly [field: string, column: string])[]): string[] =>
  columns.map(([, column]) => column);
const asThemselves = (columns: readonly string[]): Record<string, string> =>
  Object.fromEntries(columns.map((column) => [column, column]));

export const DIMENSION_COLUMNS = names(columnsOf(Object.keys(DIMENSIONS)));
export const TOTAL_COLUMNS = ['started_at', 'last_started_at', 'last_at', 'duration_ms', ...names(SUMS)];

export function matching(query: Knex.QueryBuilder, { since, project, session }: AttemptFilter): Knex.QueryBuilder {
  if (since !== undefined) query.where('started_at', '>=', since);
  if (project !== undefined) query.where({ project });
  if (session !== undefined) query.where({ session });
  return query;
}

export async function recentAttempts(database: Knex, filter: AttemptFilter, limit: number): Promise<Attempt[]> {
  const query = matching(database('attempts'), filter).orderBy('started_at', 'desc').orderBy('seq', 'desc');
  return ((await query.limit(limit)) as Row[]).map(fromRow);
}

/** The session of the latest row in any of the tables, each of which comes with its column of times. */
export async function latestSession(
  database: Knex,
  filter: AttemptFilter,
  times: Readonly<Record<string, string>> = { attempts: 'started_at', daily_totals: 'last_started_at' },
): Promise<string | undefined> {
  const latestOfEach = Object.entries(times).map(([table, time]) => {
    const latest = matching(database(table), filter)
      .whereNotNull('session')
      .select('session', { at: time })
      .orderBy(time, 'desc')
      .orderBy('session', 'desc')
      .limit(1);
    return database.select().from(latest.as('one'));
  });
  const row = await database
    .from(database.unionAll(latestOfEach).as('latest'))
    .orderBy('at', 'desc')
    .first<{ session: string } | undefined>();
  return row?.session;
}

/** With no columns there is one group of all the rows, and none of no rows. */
const grouped = (rows: Knex.QueryBuilder, by: string[]): Knex.QueryBuilder =>
  by.length > 0 ? rows.select(by).groupBy(by) : rows.havingRaw('count(*) > 0');

/** Sums `attempts` into rows like those of `daily_totals`. */
export const sumsOfAttempts = (database: Knex, attempts: Knex.QueryBuilder, by: string[]): Knex.QueryBuilder =>
  grouped(attempts, by)
    .min({ started_at: 'started_at' })
    .max({ last_started_at: 'started_at' })
    .select(database.raw('max(started_at + coalesce(duration_ms, 0)) as last_at'))
    .sum(asThemselves(names(SUMMED)))
    .count({ attempts: '*' })
    .select(database.raw("sum(case when outcome = 'answered' then 1 else 0 end) as answered"));

/** Sums rows like those of `daily_totals` into fewer of them. */
export const sumsOfTotals = (totals: Knex.QueryBuilder, by: string[]): Knex.QueryBuilder =>
  grouped(totals, by)
    .min({ started_at: 'started_at' })
    .max(asThemselves(['last_started_at', 'last_at']))
    .sum(asThemselves(['duration_ms', ...names(SUMS)]));

/** Queries for rows like those of `daily_totals`, which together count each unfolded call once. */
export type Parts = (database: Knex, filter: AttemptFilter, by: string[]) => Knex.QueryBuilder[];

export const fromAttempts: Parts = (database, filter, by) => [
  sumsOfAttempts(database, matching(database('attempts'), filter), by),
];

/** The rows of all the parts, as one table. */
export function together(database: Knex, parts: Knex.QueryBuilder[], by: string[]): Knex.QueryBuilder {
  const alike = parts.map((part) => database.select([...by, ...TOTAL_COLUMNS]).from(part.as('part')));
  return database.from(database.unionAll(alike).as('parts'));
}

const totalsOf = (database: Knex, filter: AttemptFilter, by: string[], partsOf: Parts): Knex.QueryBuilder =>
  together(database, [...partsOf(database, filter, by), matching(database('daily_totals'), filter)], by);

export const groupOf = (row: Row, keys: ReturnType<typeof columnsOf>): Group => ({
  by: pick(row, keys),
  firstAt: Number(row.started_at),
  lastAt: Number(row.last_at),
  durationMs: Number(row.duration_ms),
  sums: pick(row, SUMS) as Sums,
});

export async function groupAttempts(
  database: Knex,
  filter: AttemptFilter,
  by: readonly Dimension[],
  partsOf: Parts,
): Promise<Group[]> {
  const keys = columnsOf([...new Set(by)]);
  const query = sumsOfTotals(totalsOf(database, filter, names(keys), partsOf), names(keys));
  return ((await query) as unknown as Row[]).map((row) => groupOf(row, keys));
}

const WHOLE_TASK = columnsOf(['gateway', 'modelId', 'effort', 'role', 'tier', 'priced', 'covered']);

export async function wholeTasks(database: Knex, filter: AttemptFilter, partsOf: Parts): Promise<WholeTask[]> {
  const [whose, effort] = [['agent', 'session', 'gateway', 'model_id'], "coalesce(effort, 'default')"];
  const answering = totalsOf(database, filter, [...whose, 'effort', 'role', 'tier', 'route'], partsOf)
    .whereNotNull('agent')
    .whereNot({ route: 'judge' })
    .select(...whose, database.raw(`${effort} as effort`))
    .groupBy(whose)
    .groupByRaw(effort)
    .min(asThemselves(['role', 'tier']))
    .sum(asThemselves(names(COST)))
    .havingRaw('sum(answered) > 0');
  const query = database
    .from(answering.as('answering'))
    .groupBy('agent', 'session')
    .min(asThemselves(names(WHOLE_TASK)))
    .havingRaw('count(*) = 1 and sum(unpriced_tokens) = 0');
  return ((await query) as unknown as Row[]).map((row) => pick(row, WHOLE_TASK) as WholeTask);
}

export async function recordedTaskOf(database: Knex, agent: string): Promise<string | undefined> {
  const latest = database('attempts')
    .select('agent', 'parent_agent', 'task')
    .orderBy('seq', 'desc')
    .limit(PARENT_SEARCH_ROWS);
  const row = await database
    .from(latest.as('latest'))
    .where({ agent })
    .orWhere({ parent_agent: agent })
    .first<{ task: string | null } | undefined>('task');
  return row?.task ?? undefined;
}
