import type { Knex } from 'knex';
import type { Attempt, AttemptFilter, Dimension, Group, Sums } from '../../ports/index.js';
import { columnsOf, COST, fromRow, pick, USAGE, type Row } from './rows.js';

/** An agent's parent is still running, so its rows are among the latest. */
const LINEAGE_ROWS = 5000;

const SUMMED = [...USAGE, ...COST, ...columnsOf(['estimated'])];
const COUNTED = columnsOf(['attempts', 'answered']);

function matching(database: Knex, { since, project, session }: AttemptFilter): Knex.QueryBuilder {
  const query = database('attempts');
  if (since !== undefined) query.where('started_at', '>=', since);
  if (project !== undefined) query.where({ project });
  if (session !== undefined) query.where({ session });
  return query;
}

export async function recentAttempts(database: Knex, filter: AttemptFilter, limit: number): Promise<Attempt[]> {
  const query = matching(database, filter).orderBy('started_at', 'desc').orderBy('seq', 'desc').limit(limit);
  return ((await query) as Row[]).map(fromRow);
}

export async function groupAttempts(database: Knex, filter: AttemptFilter, by: readonly Dimension[]): Promise<Group[]> {
  const keys = columnsOf([...new Set(by)]);
  const columns = keys.map(([, column]) => column);
  const query = matching(database, filter)
    .select(columns)
    .groupBy(columns)
    .min({ first_at: 'started_at' })
    .select(database.raw('max(started_at + coalesce(duration_ms, 0)) as last_at'))
    .sum({ duration_ms: 'duration_ms' })
    .count({ attempts: '*' })
    .select(database.raw("sum(case when outcome = 'answered' then 1 else 0 end) as answered"));
  for (const [, column] of SUMMED) query.sum({ [column]: column });
  return ((await query) as unknown as Row[]).map((row) => ({
    by: pick(row, keys),
    firstAt: Number(row.first_at),
    lastAt: Number(row.last_at),
    durationMs: Number(row.duration_ms),
    sums: pick(row, [...SUMMED, ...COUNTED]) as Sums,
  }));
}

export async function recordedTaskOf(database: Knex, agent: string): Promise<string | undefined> {
  const latest = database('attempts')
    .select('agent', 'parent_agent', 'task')
    .orderBy('seq', 'desc')
    .limit(LINEAGE_ROWS);
  const row = await database
    .from(latest.as('latest'))
    .where({ agent })
    .orWhere({ parent_agent: agent })
    .first<{ task: string | null } | undefined>('task');
  return row?.task ?? undefined;
}
