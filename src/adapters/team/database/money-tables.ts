import { randomUUID } from 'node:crypto';
import type { Knex } from 'knex';
import { addAttemptColumns, addMends } from '../../store/migrations.js';

function addAmounts(table: Knex.CreateTableBuilder, ...names: string[]): void {
  for (const name of names) table.bigInteger(name).notNullable().checkBetween([0, Number.MAX_SAFE_INTEGER]);
}

export const createMoneyTables = (schema: Knex.SchemaBuilder): Knex.SchemaBuilder =>
  schema
    // One row, by which a machine knows its team at another address.
    .createTable('team', (table) => table.text('id').primary())
    .raw(`insert into sonata.team values ('${randomUUID()}')`)
    .createTable('members', (table) => {
      table.increments('id');
      table.text('name').notNullable().unique();
      // The database role that alone may write under this name.
      table.text('role').notNullable();
    })
    .createTable('caps', (table) => {
      // Empty for the whole team's.
      table.text('member').primary();
      addAmounts(table, 'amount');
    })
    .createTable('attempts', (table) => {
      addAttemptColumns(table);
      addMends(table);
      table.text('member').notNullable();
      // What it counts against the caps, which a project's own price can make differ from `priced`.
      addAmounts(table, 'amount');
      table.smallint('certainty').notNullable();
      table.primary(['id', 'member']);
      table.check('least(priced, covered, unpriced_tokens, input, cache_read, cache_write, output, reasoning) >= 0');
    })
    // Running totals, so that checking a cap never reads the attempts.
    .createTable('balances', (table) => {
      for (const name of ['day', 'member']) table.text(name).notNullable();
      table.bigInteger('spent').notNullable();
      table.primary(['day', 'member']);
    })
    .createTable('holds', (table) => {
      for (const name of ['id', 'member', 'lease', 'day']) table.text(name).notNullable();
      table.bigInteger('started_at').notNullable();
      addAmounts(table, 'held');
      table.jsonb('if_orphaned').notNullable();
      table.primary(['member', 'id']);
    })
    .createTable('leases', (table) => {
      for (const name of ['member', 'id']) table.text(name).notNullable();
      table.bigInteger('renewed_at').notNullable();
      table.primary(['member', 'id']);
    })
    // A renewal then waits for no disk, and a crash or a failover, during which nobody could renew, forgets the leases.
    .raw('alter table sonata.leases set unlogged');
