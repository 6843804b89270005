// Reports on every member's calls. Whole days and hours come from their sums, and only the rest from the calls.
import type { Knex } from 'knex';
import { DAY_MS } from '../../domain/money/amounts.js';
import type { AttemptFilter, Group, Result, RouteKind, TaskCount, TeamLedger } from '../../ports/index.js';
import { groupOf, latestSession, matching, sumsOfAttempts, sumsOfTotals, together } from '../store/reports.js';
import { columnsOf, type Row } from '../store/rows.js';
import { sharedId } from './shared.js';

/** Runs work on the team's database, and explains a failure. */
export type UseDatabase = <Value>(work: (database: Knex) => Promise<Value>) => Promise<Result<Value>>;

const HOUR_MS = DAY_MS / 24;
const ATTEMPTS = 'sonata.attempts';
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

async function groupsOf(database: Knex, filter: AttemptFilter, dimensions: readonly string[]): Promise<Group[]> {
  const keys = columnsOf([...new Set(dimensions)]);
  const by = [...keys.map(([, column]) => column), OF_TASKS];
  const rows = (await sumsOfTotals(together(database, partsOf(database, filter, by), by), by)) as unknown as Row[];
  return rows.map((row) => Object.assign(groupOf(row, keys), { isOfTasks: Boolean(row[OF_TASKS]) }));
}

/** A task's own row serves if all of its calls are in the report. Any other's calls are read. */
async function countTasks(database: Knex, filter: AttemptFilter, key: string): Promise<TaskCount[]> {
  const { since = 0, project, session } = filter;
  const known = database('sonata.tasks').where('last_hour', '>', since - HOUR_MS);
  if (project !== undefined) known.whereRaw('? = any(project)', [project]);
  const isWhole = `started_at >= ? and ${project === undefined ? 'true' : 'cardinality(project) = 1'}`;
  const whole = known
    .clone()
    .whereRaw(isWhole, [since])
    .select(database.raw(key === 'member' ? 'array[??] as keys' : '?? as keys', [key]), 'route as routes');
  const partial = known.clone().whereRaw(`not (${isWhole})`, [since]).select('member', 'task');

  const read = matching(database({ calls: ATTEMPTS }), filter)
    .whereNotNull('task')
    .select(database.raw('array_agg(distinct ??) as keys, array_agg(distinct route) as routes', [key]))
    .groupBy('member', 'task');
  // The lateral join keeps the planner to the index of tasks, however many of them it expects.
  const own = read.clone().whereRaw('(calls.member, calls.task) = (partial.member, partial.task)');
  const rest = database.select('own.*').from(database.raw('? as partial, lateral ? as own', [partial, own]));

  // Counted apart, since the planner knows nothing of a union's values, and would sort them. JSON is quicker to
  // read than an array.
  const counts = (session === undefined ? [whole, rest] : [read]).map((tasks) =>
    database
      .from(tasks.as('tasks'))
      .select(database.raw('to_json(keys) as keys, to_json(routes) as routes'))
      .count({ tasks: '*' })
      .groupBy('tasks.keys', 'tasks.routes'),
  );
  const rows = (await database.unionAll(counts)) as { keys: (string | null)[]; routes: RouteKind[]; tasks: number }[];
  return rows.map(({ keys, routes, tasks }) => ({ keys: keys.map((value) => value ?? undefined), routes, tasks }));
}

const asShared = (filter: AttemptFilter): AttemptFilter => ({
  ...filter,
  session: filter.session && sharedId(filter.session),
});

/** The holds of a router that has died are among the calls from the next exchange on, so one should come first. */
export function createTeamLedger(use: UseDatabase): TeamLedger {
  /** In one snapshot, so that the sums and the counts are of the same calls. */
  const read: UseDatabase = (work) =>
    use((database) =>
      database.transaction(
        async (transaction) => {
          // Compiling these queries takes longer than running them. Both settings end with the transaction.
          await transaction.raw("set local jit = off; set local work_mem = '64MB'");
          return work(transaction);
        },
        { isolationLevel: 'repeatable read', readOnly: true },
      ),
    );
  return {
    latestSession: (filter) => read((database) => latestSession(database, filter, { [ATTEMPTS]: 'started_at' })),
    countedGroups: (filter, dimensions, key) =>
      read(async (database) => {
        const shared = asShared(filter);
        if (key === 'task') return { groups: await groupsOf(database, shared, dimensions) };
        const groups = await groupsOf(
          database,
          shared,
          dimensions.filter((name) => name !== 'task'),
        );
        return { groups, counted: await countTasks(database, shared, key) };
      }),
  };
}
