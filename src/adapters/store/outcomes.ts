import type { Knex } from 'knex';
import type { Outcome, OutcomeFilter, Outcomes, Result } from '../../ports/index.js';
import type { Connection } from './connection.js';
import { columnsOf, COST, pick, type Row } from './rows.js';

const COLUMNS = [
  ...columnsOf(['id', 'at', 'source', 'project', 'role', 'tier']),
  ...columnsOf(['model', 'gateway', 'modelId', 'effort', 'durationMs', 'served']),
];
const TRIAL = columnsOf(['repository', 'task']);

export const toRow = (outcome: Outcome): Row => ({
  ...Object.fromEntries(COLUMNS.map(([field, column]) => [column, outcome[field] ?? null])),
  ...Object.fromEntries(COST.map(([field, column]) => [column, outcome.cost[field]])),
  ...Object.fromEntries(TRIAL.map(([field, column]) => [column, outcome.trial?.[field] ?? null])),
  passed: Number(outcome.hasPassed),
  cost_unknown: Number(outcome.isCostUnknown ?? false),
});

// Only `toRow` writes these rows, under a schema that the migrations fix.
const fromRow = (row: Row): Outcome =>
  ({
    ...pick(row, COLUMNS),
    hasPassed: row.passed === 1,
    cost: pick(row, COST),
    ...(row.cost_unknown === 1 && { isCostUnknown: true }),
    ...(row.member !== undefined && { member: row.member }),
    ...(row.repository !== null && { trial: pick(row, TRIAL) }),
  }) as Outcome;

export async function listOutcomes(
  table: Knex.QueryBuilder,
  { since = 0, source, repository }: OutcomeFilter,
): Promise<Outcome[]> {
  const rows = (await table
    .where('at', '>=', since)
    .where(source === undefined ? {} : { source })
    .where(repository === undefined ? {} : { repository })
    .orderBy(['at', 'id'])) as Row[];
  return rows.map(fromRow);
}

export type Forgotten = Parameters<Outcomes['forget']>[0];

export interface OwnOutcomes extends Outcomes {
  /** What was forgotten and not recorded since. A team's database may still have it. */
  forgotten(): Promise<Result<Forgotten[]>>;
}

export const createOutcomes = (connection: Connection): OwnOutcomes => ({
  record: (outcome) =>
    connection.write(async (transaction) => {
      await transaction('outcomes').insert(toRow(outcome)).onConflict('id').merge();
      if (outcome.trial)
        await transaction('forgotten_outcomes').where({ id: outcome.id }).orWhere(outcome.trial).delete();
    }),
  forget: (which) =>
    connection.write(async (transaction) => {
      await transaction('outcomes').where(which).delete();
      await transaction('forgotten_outcomes').insert(which);
    }),
  list: (filter) => connection.read((database) => listOutcomes(database('outcomes'), filter)),
  forgotten: () =>
    connection.read(async (database) => {
      const rows = await database('forgotten_outcomes').select<Row[]>();
      return rows.map((row) => pick(row, [['id', 'id'], ...TRIAL]) as Forgotten);
    }),
});
