// Counts and finds tasks. Two members' tasks are two, even under one id.
import type { Knex } from 'knex';
import type { AttemptFilter, Dimension, RouteKind, TaskCount } from '../../../ports/index.js';
import { matching } from '../../store/reports.js';
import { ATTEMPTS, HOUR_MS } from './sums.js';

/**
 * Queries that together give each task of a report once, with its start, its routes and its values of `key`. A task's
 * own row serves if all of its calls are in the report. Any other's calls are read.
 */
function tasksIn(database: Knex, filter: AttemptFilter, key: Dimension): Knex.QueryBuilder[] {
  const { since = 0, project, session } = filter;
  const known = database('sonata.tasks').where('last_hour', '>', since - HOUR_MS);
  if (project !== undefined) known.whereRaw('? = any(project)', [project]);
  const isWhole = `started_at >= ? and ${project === undefined ? 'true' : 'cardinality(project) = 1'}`;
  const whole = known
    .clone()
    .whereRaw(isWhole, [since])
    .select('member', 'task', 'started_at', 'route as routes')
    .select(database.raw(key === 'member' ? 'array[??] as keys' : '?? as keys', [key]));
  const partial = known.clone().whereRaw(`not (${isWhole})`, [since]).select('member', 'task');

  const read = matching(database({ calls: ATTEMPTS }), filter)
    .whereNotNull('task')
    .select(
      'member',
      'task',
      database.raw('array_agg(distinct ??) as keys, array_agg(distinct route) as routes', [key]),
    )
    .min({ started_at: 'started_at' })
    .groupBy('member', 'task');
  // The lateral join keeps the planner to the index of tasks, however many of them it expects.
  const own = read.clone().whereRaw('(calls.member, calls.task) = (partial.member, partial.task)');
  const rest = database.select('own.*').from(database.raw('? as partial, lateral ? as own', [partial, own]));
  return (session === undefined ? [whole, rest] : [read]).map((tasks) => database.from(tasks.as('tasks')));
}

/** Nearly every task has one key, which is far quicker to look up than two arrays are to compare. */
const KEYS_IF_LISTED = `
  case when cardinality(keys) > 1 or keys[1] is null or keys[1] = any(?) then keys else '{}' end`;

/** With `listed`, tasks that are in no listed row may be counted together, with no keys. */
export async function countTasks(
  database: Knex,
  filter: AttemptFilter,
  key: Dimension,
  listed?: string[],
): Promise<TaskCount[]> {
  const shown = listed ? database.raw(`${KEYS_IF_LISTED} as keys`, [listed]) : 'keys';
  // Counted apart, since the planner knows nothing of a union's values, and would sort them. JSON is quicker to
  // read than an array.
  const counts = tasksIn(database, filter, key).map((tasks) =>
    database
      .from(tasks.select(shown, 'routes').as('shown'))
      .select(database.raw('to_json(keys) as keys, to_json(routes) as routes'))
      .count({ tasks: '*' })
      .groupBy('shown.keys', 'shown.routes'),
  );
  const rows = (await database.unionAll(counts)) as { keys: (string | null)[]; routes: RouteKind[]; tasks: number }[];
  return rows.map(({ keys, routes, tasks }) => ({ keys: keys.map((value) => value ?? undefined), routes, tasks }));
}

/** The tasks that a report puts last. */
export async function latestTasks(
  database: Knex,
  filter: AttemptFilter,
  most: number,
): Promise<[member: string, task: string][]> {
  const latest = (tasks: Knex.QueryBuilder): Knex.QueryBuilder =>
    tasks.select('member', 'task', 'started_at').orderByRaw('started_at desc, task collate "C" desc').limit(most);
  const ofEach = database.unionAll(tasksIn(database, filter, 'route').map(latest), true);
  const rows = (await latest(database.from(ofEach.as('latest')))) as { member: string; task: string }[];
  return rows.map(({ member, task }) => [member, task]);
}
