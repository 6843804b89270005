// Sums of the calls that the database keeps up by itself, so that they are right whichever version wrote a row.
// This is a migration: once released it never changes. Every row is one member's, so no member waits for another.
import type { Knex } from 'knex';

const KIND = ['day', 'project', 'route', 'role', 'tier', 'model', 'gateway', 'effort', 'session_model'];
const SUMMED = [
  ...['input', 'cache_read', 'cache_write', 'output', 'reasoning', 'priced', 'covered', 'unpriced_tokens'],
  ...['estimated', 'mends', 'duration_ms'],
];
const COUNTS = [...SUMMED, 'attempts', 'answered'];
const OF_TASK = ['day', 'project', 'route', 'role', 'tier', 'model', 'gateway', 'effort', 'session'];
const SUMS = [
  { table: 'hour_sums', ms: 3_600_000, kind: KIND },
  { table: 'day_sums', ms: 86_400_000, kind: KIND },
  // Sessions are many, so theirs are split by no more than a report by session needs.
  { table: 'session_sums', ms: 3_600_000, kind: ['project', 'session', 'route', 'session_model'] },
];

const each = (columns: readonly string[], sql: (column: string) => string = String): string =>
  columns.map(sql).join(', ');

/** `started_at` is the start of the hour or day. `kind` is a digest of the dimensions, since nulls never conflict. */
const createSums = ({ table, kind }: (typeof SUMS)[number]): string => `
  create table sonata.${table} (
    started_at bigint, member text, kind bytea, ${each(kind, (name) => `${name} text`)}, is_of_tasks boolean,
    last_started_at bigint, last_at bigint, ${each(COUNTS, (name) => `${name} bigint not null`)},
    primary key (started_at, member, kind)
  )`;

const addToSums = (rows: string, sign: 1 | -1): string =>
  SUMS.map(
    ({ table, ms, kind }) => `
      insert into sonata.${table} as sums
      select started_at / ${ms} * ${ms}, member, sha256(convert_to(row(${each(kind)}, task is null)::text, 'UTF8')),
        ${each(kind)}, not (task is null), max(started_at), max(started_at + coalesce(duration_ms, 0)),
        ${each(SUMMED, (name) => `${sign} * coalesce(sum(${name}), 0)`)},
        ${sign} * count(*), ${sign} * count(*) filter (where outcome = 'answered')
      from ${rows} group by 1, member, ${each(kind)}, task is null
      on conflict (started_at, member, kind) do update set
        ${each(['last_started_at', 'last_at'], (name) => `${name} = greatest(sums.${name}, excluded.${name})`)},
        ${each(COUNTS, (name) => `${name} = sums.${name} + excluded.${name}`)};`,
  ).join('');

/** Each array holds the values that the task's calls had. Only the hour is indexed, so that most updates touch no index. */
const CREATE_TASKS = `
  create table sonata.tasks (
    started_at bigint, last_hour bigint, member text, task text, ${each(OF_TASK, (name) => `${name} text[]`)},
    primary key (member, task)
  );
  create index on sonata.tasks (last_hour)`;

const addToTasks = (rows: string): string => `
  insert into sonata.tasks as known
  select min(started_at), max(started_at) / 3600000 * 3600000, member, task,
    ${each(OF_TASK, (name) => `array_agg(distinct ${name} collate "C")`)}
  from ${rows} where task is not null group by member, task
  on conflict (member, task) do update set
    started_at = least(known.started_at, excluded.started_at), last_hour = greatest(known.last_hour, excluded.last_hour),
    ${each(OF_TASK, (name) => `${name} = array(select distinct unnest(known.${name} || excluded.${name}) collate "C" order by 1)`)};`;

/** A value cannot be taken out of a task's arrays, so they are made again from the calls that it still has. */
const TAKE_BACK = `
  ${addToSums('old_rows', -1)}
  ${SUMS.map(
    ({ table, ms }) => `
      delete from sonata.${table} where attempts = 0
        and (started_at, member) in (select started_at / ${ms} * ${ms}, member from old_rows);`,
  ).join('')}
  delete from sonata.tasks where (member, task) in (select member, task from old_rows);
  ${addToTasks('(select * from sonata.attempts where (member, task) in (select member, task from old_rows)) as calls')}`;

const add = (rows: string): string => addToSums(rows, 1) + addToTasks(rows);

const trigger = (change: string, referencing: string, body: string): string => `
  create function sonata.sum_on_${change}() returns trigger language plpgsql
    set search_path = pg_catalog, pg_temp set jit = off
    as $$ begin ${body} return null; end $$;
  create trigger sum_on_${change} after ${change} on sonata.attempts ${referencing}
    execute function sonata.sum_on_${change}()`;

/** A row that is sent again changes nothing. */
const unlessEmpty = (rows: string, body: string): string => `if exists (select from ${rows}) then ${body} end if;`;

export async function createSummaries(database: Knex): Promise<void> {
  const [old, added] = ['old table as old_rows', 'new table as new_rows'];
  const statements = [
    ...SUMS.map(createSums),
    CREATE_TASKS,
    ...['session', 'task'].map((column) => `create index on sonata.attempts (${column})`),
    trigger('insert', `referencing ${added}`, unlessEmpty('new_rows', add('new_rows'))),
    trigger('update', `referencing ${old} ${added}`, unlessEmpty('new_rows', add('new_rows') + TAKE_BACK)),
    trigger('delete', `referencing ${old}`, unlessEmpty('old_rows', TAKE_BACK)),
    trigger('truncate', '', `truncate ${SUMS.map(({ table }) => `sonata.${table}`).join(', ')}, sonata.tasks;`),
    add('sonata.attempts'),
  ];
  await database.raw(statements.join(';'));
}
