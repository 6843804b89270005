import type { Knex } from 'knex';
import type { AttemptFilter, Decision } from '../../ports/index.js';
import { columnsOf, pick, type Row } from './rows.js';

const COLUMNS = [
  ...columnsOf(['conversation', 'at', 'project', 'session', 'agent', 'role', 'tier', 'choice', 'confidence']),
  ...columnsOf(['fallback', 'status', 'model', 'inputTokens', 'outputTokens', 'cost']),
];

const fromRow = (row: Row): Decision => pick(row, COLUMNS) as Decision;

export async function decisionOf(database: Knex, conversation: string): Promise<Decision | undefined> {
  const row = await database('decisions').where({ conversation }).first<Row | undefined>();
  return row && fromRow(row);
}

export async function recordDecision(database: Knex, decision: Decision): Promise<Decision> {
  const row = Object.fromEntries(COLUMNS.map(([field, column]) => [column, decision[field] ?? null]));
  await database('decisions').insert(row).onConflict('conversation').ignore();
  return (await decisionOf(database, decision.conversation)) ?? decision;
}

export async function decisionsSince(database: Knex, { since = 0, ...exact }: AttemptFilter): Promise<Decision[]> {
  const given = Object.entries<string | undefined>(exact).filter(([, value]) => value !== undefined);
  const rows = await database('decisions')
    .where('at', '>=', since)
    .where(Object.fromEntries(given))
    .orderBy('at')
    .select<Row[]>();
  return rows.map(fromRow);
}
