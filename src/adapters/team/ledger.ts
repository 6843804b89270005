// Reports on every member's calls.
import type { Knex } from 'knex';
import { sumOf } from '../../domain/money/tally.js';
import type { Grouping } from '../../domain/money/groupings.js';
import { dimensionsFor } from '../../domain/money/usage-report.js';
import type { AttemptFilter, CountedGroups, Dimension, Result, TeamLedger, TeamReading } from '../../ports/index.js';
import { latestSession } from '../store/reports.js';
import { ATTEMPTS, dearestSessions, groupsOf } from './reports/sums.js';
import { countTasks, latestTasks } from './reports/tasks.js';
import { sharedId } from './shared.js';

/** Runs work on the team's database, and explains a failure. */
export type UseDatabase = <Value>(work: (database: Knex) => Promise<Value>) => Promise<Result<Value>>;

const besideTask = (key: Grouping): Dimension[] => dimensionsFor(key).filter((name) => name !== 'task');

const countedBy = async (database: Knex, filter: AttemptFilter, key: Grouping): Promise<Required<CountedGroups>> => ({
  groups: await groupsOf(database, filter, besideTask(key)),
  counted: await countTasks(database, filter, key),
});

async function byTask(database: Knex, filter: AttemptFilter, most?: number): Promise<TeamReading> {
  const all = await countedBy(database, filter, 'route');
  // The member is last, since millions of calls sort faster by a first column that tells them apart.
  const dimensions: Dimension[] = [...dimensionsFor('task'), 'member'];
  if (most === undefined) return { all, listed: { groups: await groupsOf(database, filter, dimensions) } };
  const latest = await latestTasks(database, filter, most);
  const ofTasks = await groupsOf(database, filter, dimensions, (groups) => groups.whereIn(['member', 'task'], latest));
  return {
    all,
    listed: { groups: [...ofTasks, ...all.groups.filter(({ isOfTasks }) => !isOfTasks)] },
    unlisted: sumOf(all.counted, ({ tasks }) => tasks) - latest.length,
  };
}

async function bySession(database: Knex, filter: AttemptFilter, most: number): Promise<TeamReading> {
  const { sessions, count } = await dearestSessions(database, filter, most);
  const groups = await groupsOf(database, filter, besideTask('session'), (groups) =>
    groups.whereIn('session', sessions).orWhereNull('session'),
  );
  const counted = await countTasks(database, filter, 'session', sessions);
  const all = { groups: await groupsOf(database, filter, besideTask('route')), counted };
  return { all, listed: { groups, counted }, unlisted: count - sessions.length };
}

async function readingOf(database: Knex, filter: AttemptFilter, key: Grouping, most?: number): Promise<TeamReading> {
  if (key === 'task') return byTask(database, filter, most);
  if (key === 'session' && most !== undefined) return bySession(database, filter, most);
  const all = await countedBy(database, filter, key);
  return { all, listed: all };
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
    read: (filter, key, most) => read((database) => readingOf(database, asShared(filter), key, most)),
  };
}
