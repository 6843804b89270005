import { dayOf } from '../../domain/money/amounts.js';
import type { Attempt, AttemptEnd, AttemptStart, PassedOver, Rates } from '../../ports/index.js';

export type Row = Readonly<Record<string, string | number | null>>;

export const columnsOf = <const Field extends string>(fields: readonly Field[]): [field: Field, column: string][] =>
  fields.map((field) => [field, field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)]);

const START = [
  ...columnsOf(['id', 'requestId', 'startedAt', 'project', 'session', 'agent', 'parentAgent', 'task', 'alias']),
  ...columnsOf(['role', 'tier', 'route', 'model', 'gateway', 'modelId', 'effort', 'sessionModel']),
];
const END = columnsOf(['outcome', 'status', 'durationMs', 'sentLevel', 'priceSource']);
export const USAGE = columnsOf(['input', 'cacheRead', 'cacheWrite', 'output', 'reasoning']);
export const COST = columnsOf(['priced', 'covered', 'unpricedTokens']);

export function toRow(start: AttemptStart, end: AttemptEnd): Row {
  const row: Record<string, Row[string]> = {
    day: dayOf(start.startedAt),
    estimated: Number(end.isEstimated),
    mends: end.mends ?? 0,
    passed_over: start.passedOver.length > 0 ? JSON.stringify(start.passedOver) : null,
    rates: end.rates ? JSON.stringify(end.rates) : null,
  };
  for (const [field, column] of START) row[column] = start[field] ?? null;
  for (const [field, column] of END) row[column] = end[field] ?? null;
  for (const [field, column] of USAGE) row[column] = end.usage[field];
  for (const [field, column] of COST) row[column] = end.cost[field];
  return row;
}

/** The fields of `row` under their own names, without the nulls. */
export function pick(row: Row, columns: readonly (readonly [field: string, column: string])[]): object {
  const fields: Record<string, Row[string] | undefined> = {};
  for (const [field, column] of columns) if (row[column] !== null) fields[field] = row[column];
  return fields;
}

// Only `toRow` writes these rows, under a schema that the migrations fix.
export const fromRow = (row: Row): Attempt =>
  ({
    ...pick(row, [...START, ...END]),
    usage: pick(row, USAGE),
    cost: pick(row, COST),
    isEstimated: row.estimated === 1,
    mends: row.mends || undefined,
    passedOver: JSON.parse(String(row.passed_over ?? '[]')) as PassedOver[],
    rates: row.rates === null ? undefined : (JSON.parse(String(row.rates)) as Rates),
  }) as unknown as Attempt;
