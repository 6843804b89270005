// Claude's calls have tables of their own, so that no cap or report of sonata's calls can count one by mistake.
// Each is added to its day's sums as it is written, and a report reads single calls only up to its first midnight.
import type { Knex } from 'knex';
import { DAY_MS, startOfDay } from '../../domain/money/amounts.js';
import type { AttemptFilter, ClaudeCall, ClaudeGroup } from '../../ports/index.js';
import { prepared } from './prepared.js';
import { matching } from './reports.js';
import { columnsOf, COST, pick, USAGE, type Row } from './rows.js';

const GROUPED_BY = ['session', 'kind', 'billing'];
const DAY_KEY = ['started_at', 'project', 'model', ...GROUPED_BY];
const SUMS = [...USAGE, ...COST, ...columnsOf(['calls', 'estimated'])];
const SUM_COLUMNS = SUMS.map(([, column]) => column);

const insertCall = prepared((database, row: Row) => database('claude_calls').insert(row));
const addToDay = prepared((database, row: Row) => {
  const added = SUM_COLUMNS.map((name) => [name, database.raw(`claude_days.${name} + excluded.${name}`)] as const);
  return database('claude_days').insert(row).onConflict(DAY_KEY).merge(Object.fromEntries(added));
});

/** What is absent is empty and not null, since nulls never conflict. */
function toRow({ startedAt, project = '', session = '', kind, model, billing, ...call }: ClaudeCall): Row {
  const sums = { ...call.usage, ...call.cost, calls: 1, estimated: Number(call.isEstimated) };
  const counts = Object.fromEntries(SUMS.map(([field, column]) => [column, sums[field]]));
  return { started_at: startedAt, project, session, kind, model, billing, ...counts };
}

export async function recordClaudeCalls(transaction: Knex, calls: readonly ClaudeCall[]): Promise<void> {
  for (const call of calls) {
    const row = toRow(call);
    await insertCall(transaction, row);
    await addToDay(transaction, { ...row, started_at: startOfDay(call.startedAt) });
  }
}

export async function claudeGroups(database: Knex, filter: AttemptFilter): Promise<ClaudeGroup[]> {
  const midnight = Math.ceil((filter.since ?? 0) / DAY_MS) * DAY_MS;
  const parts = [
    matching(database('claude_calls'), filter).where('started_at', '<', midnight),
    matching(database('claude_days'), { ...filter, since: midnight }),
  ].map((part) => part.select([...GROUPED_BY, ...SUM_COLUMNS]));
  const query = database
    .from(database.unionAll(parts).as('parts'))
    .select(GROUPED_BY)
    .groupBy(GROUPED_BY)
    .sum(Object.fromEntries(SUM_COLUMNS.map((column) => [column, column])));
  return ((await query) as unknown as Row[]).map(
    (row) =>
      ({
        session: row.session || undefined,
        kind: row.kind,
        billing: row.billing,
        sums: pick(row, SUMS),
      }) as ClaudeGroup,
  );
}
