import type { Knex } from 'knex';
import type { Attempt, AttemptFilter, Dimension, Group, Sums } from '../../ports/index.js';
import { columnsOf, COST, fromRow, pick, USAGE, type Row } from './rows.js';

/** An agent's parent is still running, so its rows are among the latest. */
const PARENT_SEARCH_ROWS = 5000;

const DIMENSIONS: Readonly<Record<Dimension, true>> = {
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

function matching(query: Knex.QueryBuilder, { since, project, session }: AttemptFilter): Knex.QueryBuilder {
  if (since !== undefined) query.where('started_at', '>=', since);
  if (project !== undefined) query.where({ project });
  if (session !== undefined) query.where({ session });
  return query;
}

export async function recentAttempts(database: Knex, filter: AttemptFilter, limit: number): Promise<Attempt[]> {
  const query = matching(database('attempts'), filter).orderBy('started_at', 'desc').orderBy('seq', 'desc');
  return ((await query.limit(limit)) as Row[]).map(fromRow);
}

export async function latestSession(database: Knex, filter: AttemptFilter): Promise<string | undefined> {
  const latestIn = (table: string, time: string): Knex.QueryBuilder =>
    matching(database(table), filter)
      .whereNotNull('session')
      .select('session', { at: time })
      .orderBy(time, 'desc')
      .orderBy('session', 'desc')
      .limit(1);
  const both = database
    .select()
    .from(latestIn('attempts', 'started_at').as('calls'))
    .unionAll(database.select().from(latestIn('daily_totals', 'last_started_at').as('days')));
  const row = await database.from(both.as('latest')).orderBy('at', 'desc').first<{ session: string } | undefined>();
  return row?.session;
}

/** Sums `attempts` into rows like those of `daily_totals`. */
export const sumsOfAttempts = (database: Knex, attempts: Knex.QueryBuilder, by: string[]): Knex.QueryBuilder =>
  attempts
    .select(by)
    .groupBy(by)
    .min({ started_at: 'started_at' })
    .max({ last_started_at: 'started_at' })
    .select(database.raw('max(started_at + coalesce(duration_ms, 0)) as last_at'))
    .sum(asThemselves(names(SUMMED)))
    .count({ attempts: '*' })
    .select(database.raw("sum(case when outcome = 'answered' then 1 else 0 end) as answered"));

export async function groupAttempts(database: Knex, filter: AttemptFilter, by: readonly Dimension[]): Promise<Group[]> {
  const keys = columnsOf([...new Set(by)]);
  const columns = [...names(keys), ...TOTAL_COLUMNS];
  const calls = sumsOfAttempts(database, matching(database('attempts'), filter), names(keys));
  const both = database
    .select(columns)
    .from(calls.as('calls'))
    .unionAll(matching(database('daily_totals'), filter).select(columns));
  const query = database
    .from(both.as('parts'))
    .select(names(keys))
    .groupBy(names(keys))
    .min({ first_at: 'started_at' })
    .max({ last_at: 'last_at' })
    .sum(asThemselves(['duration_ms', ...names(SUMS)]));
  return ((await query) as unknown as Row[]).map((row) => ({
    by: pick(row, keys),
    firstAt: Number(row.first_at),
    lastAt: Number(row.last_at),
    durationMs: Number(row.duration_ms),
    sums: pick(row, SUMS) as Sums,
  }));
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
