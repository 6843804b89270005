// Sums every member's calls. Whole days and hours come from their sums, and only the rest from the calls.
import type { Knex } from 'knex';
import { DAY_MS } from '../../../domain/money/amounts.js';
import type { AttemptFilter, Dimension, Group } from '../../../ports/index.js';
import { groupOf, matching, sumsOfAttempts, sumsOfTotals, together } from '../../store/reports.js';
import { columnsOf, COST, type Row } from '../../store/rows.js';

export const HOUR_MS = DAY_MS / 24;
export const ATTEMPTS = 'sonata.attempts';
const OF_TASKS = 'is_of_tasks';
/** The columns that the hours' and the days' sums are split by. */
const SUMMED_BY = [
  ...['member', 'day', 'project', 'route', 'role', 'tier', 'model', 'gateway', 'effort', 'session_model'],
  OF_TASKS,
];
const SESSIONS_BY = ['session', 'route', 'session_model', OF_TASKS];

const next = (span: number, { since = 0 }: AttemptFilter): number => Math.ceil(since / span) * span;

function partsOf(database: Knex, filter: AttemptFilter, by: string[]): Knex.QueryBuilder[] {
  const marked = database(ATTEMPTS).select('*', database.raw('task is not null as ??', [OF_TASKS]));
  const calls = matching(database.from(marked.as('calls')), filter);
  const serves = (columns: string[]): boolean =>
    filter.session === undefined && by.every((column) => columns.includes(column));
  const sums = (table: string, since: number): Knex.QueryBuilder =>
    matching(database(`sonata.${table}`), { ...filter, since });
  const [hour, midnight] = [next(HOUR_MS, filter), next(DAY_MS, filter)];
  const first = sumsOfAttempts(database, calls.clone().where('started_at', '<', hour), by);
  if (serves(SUMMED_BY))
    return [first, sums('hour_sums', hour).where('started_at', '<', midnight), sums('day_sums', midnight)];
  return serves(SESSIONS_BY) ? [first, sums('session_sums', hour)] : [sumsOfAttempts(database, calls, by)];
}

const totalsBy = (database: Knex, filter: AttemptFilter, by: string[]): Knex.QueryBuilder =>
  sumsOfTotals(together(database, partsOf(database, filter, by), by), by);

export async function groupsOf(
  database: Knex,
  filter: AttemptFilter,
  dimensions: readonly Dimension[],
  only = (groups: Knex.QueryBuilder): Knex.QueryBuilder => groups,
): Promise<Group[]> {
  const keys = columnsOf([...new Set(dimensions)]);
  const by = [...keys.map(([, column]) => column), OF_TASKS];
  const rows = (await totalsBy(database, filter, by).where((groups) => void only(groups))) as Row[];
  return rows.map((row) => Object.assign(groupOf(row, keys), { isOfTasks: Boolean(row[OF_TASKS]) }));
}

/** The sessions that a report puts first, and how many it has in all. */
export async function dearestSessions(
  database: Knex,
  filter: AttemptFilter,
  most: number,
): Promise<{ sessions: string[]; count: number }> {
  const rows = (await database
    .from(totalsBy(database, filter, ['session']).whereNotNull('session').as('sessions'))
    .select('session', database.raw('count(*) over () as count'))
    .orderBy(COST.map(([, column]) => ({ column, order: 'desc' })))
    .orderByRaw('session collate "C"')
    .limit(most)) as { session: string; count: number }[];
  return { sessions: rows.map(({ session }) => session), count: rows[0]?.count ?? 0 };
}
