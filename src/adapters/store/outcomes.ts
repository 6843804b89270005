import type { Outcome, Outcomes } from '../../ports/index.js';
import type { Connection } from './connection.js';
import { columnsOf, COST, pick, type Row } from './rows.js';

const COLUMNS = [
  ...columnsOf(['id', 'at', 'source', 'project', 'role', 'tier']),
  ...columnsOf(['model', 'gateway', 'modelId', 'effort', 'durationMs']),
];
const TRIAL = columnsOf(['repository', 'task']);

const toRow = (outcome: Outcome): Row => ({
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
    ...(row.repository !== null && { trial: pick(row, TRIAL) }),
  }) as Outcome;

export const createOutcomes = (connection: Connection): Outcomes => ({
  record: (outcome) =>
    connection.write(async (transaction) => {
      await transaction('outcomes').insert(toRow(outcome)).onConflict('id').merge();
    }),
  forget: (which) =>
    connection.write(async (transaction) => {
      await transaction('outcomes').where(which).delete();
    }),
  list: ({ since = 0, source, repository }) =>
    connection.read(async (database) => {
      const rows = await database('outcomes')
        .where('at', '>=', since)
        .where(source === undefined ? {} : { source })
        .where(repository === undefined ? {} : { repository })
        .orderBy(['at', 'id'])
        .select<Row[]>();
      return rows.map(fromRow);
    }),
});
