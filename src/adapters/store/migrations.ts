import type { Knex } from 'knex';

export function addAttemptColumns(table: Knex.CreateTableBuilder): void {
  for (const name of ['id', 'request_id', 'day', 'alias', 'route', 'model', 'gateway', 'model_id', 'outcome'])
    table.text(name).notNullable();
  for (const name of ['project', 'session', 'agent', 'parent_agent', 'task', 'role', 'tier', 'session_model'])
    table.text(name);
  for (const name of ['effort', 'sent_level', 'passed_over', 'rates', 'price_source']) table.text(name);
  for (const name of ['input', 'cache_read', 'cache_write', 'output', 'reasoning', 'unpriced_tokens'])
    table.bigInteger(name).notNullable();
  for (const name of ['started_at', 'priced', 'covered']) table.bigInteger(name).notNullable();
  table.integer('estimated').notNullable();
  table.integer('status');
  table.integer('duration_ms');
  table.index('started_at');
}

/** The calls of one day that agree in every dimension, summed. */
function createDailyTotals(table: Knex.CreateTableBuilder): void {
  for (const name of ['day', 'alias', 'route', 'model', 'gateway', 'model_id', 'outcome'])
    table.text(name).notNullable();
  for (const name of ['project', 'session', 'agent', 'parent_agent', 'task', 'role', 'tier', 'session_model', 'effort'])
    table.text(name);
  for (const name of ['input', 'cache_read', 'cache_write', 'output', 'reasoning', 'unpriced_tokens'])
    table.bigInteger(name).notNullable();
  for (const name of ['started_at', 'last_started_at', 'last_at', 'priced', 'covered'])
    table.bigInteger(name).notNullable();
  for (const name of ['attempts', 'answered', 'estimated']) table.integer(name).notNullable();
  table.bigInteger('duration_ms');
  table.index('started_at');
}

export function addMends(table: Knex.AlterTableBuilder): void {
  table.integer('mends').notNullable().defaultTo(0);
}

/** The calls of one day and one batch, summed. A batch is a run of `seq`, known by its last. */
const createSummaries = (dimensions: readonly string[]) => (table: Knex.CreateTableBuilder) => {
  for (const name of ['day', 'alias', 'route', 'model', 'gateway', 'model_id', 'outcome', ...dimensions])
    table.text(name);
  for (const name of ['project', 'role', 'tier', 'session_model', 'effort']) table.text(name);
  for (const name of ['input', 'cache_read', 'cache_write', 'output', 'reasoning', 'unpriced_tokens'])
    table.bigInteger(name);
  for (const name of ['batch', 'started_at', 'last_started_at', 'last_at', 'priced', 'covered']) table.bigInteger(name);
  for (const name of ['attempts', 'answered', 'estimated', 'mends', 'duration_ms']) table.bigInteger(name);
  table.index('batch');
  table.index('started_at');
};

/** Whoever changes a call, sonata or its user, its batch and the later ones are summed again. */
const forgetSummariesOn = (change: 'delete' | 'update'): string => `
  create trigger forget_summaries_on_${change} after ${change} on attempts begin
    delete from agent_summaries where batch >= old.seq;
    delete from model_summaries where batch >= old.seq;
  end`;

/** One of Claude's calls, or a day's sums of them, whose `started_at` is its midnight. */
function addClaudeColumns(table: Knex.CreateTableBuilder): void {
  for (const name of ['project', 'session', 'kind', 'model', 'billing']) table.text(name).notNullable();
  for (const name of ['input', 'cache_read', 'cache_write', 'output', 'reasoning', 'unpriced_tokens'])
    table.bigInteger(name).notNullable();
  for (const name of ['started_at', 'priced', 'covered', 'calls', 'estimated']) table.bigInteger(name).notNullable();
}

/** In order. A released migration never changes: add another. */
const MIGRATIONS: Readonly<Record<string, (knex: Knex) => Knex.SchemaBuilder>> = {
  '001-ledger': ({ schema }) =>
    schema
      .createTable('attempts', (table) => {
        table.increments('seq');
        addAttemptColumns(table);
      })
      .createTable('pending', (table) => {
        table.text('id').notNullable();
        table.integer('pid').notNullable();
        table.bigInteger('started_at').notNullable();
        table.text('held').notNullable();
        table.text('if_orphaned').notNullable();
      })
      // Running totals, so that checking a cap never reads the attempts.
      .createTable('balances', (table) => {
        table.text('account').primary();
        table.bigInteger('spent').notNullable();
      }),
  '002-decisions': ({ schema }) =>
    schema.createTable('decisions', (table) => {
      table.text('conversation').primary();
      for (const name of ['role', 'tier']) table.text(name).notNullable();
      for (const name of ['project', 'session', 'agent', 'choice', 'fallback', 'model']) table.text(name);
      for (const name of ['at', 'input_tokens', 'output_tokens']) table.bigInteger(name).notNullable();
      table.double('confidence');
      table.integer('status');
      table.bigInteger('cost');
      table.index('at');
    }),
  // It only adds, so that a process which has the ledger open can go on writing.
  '003-leases-and-totals': ({ schema }) =>
    schema
      .createTable('leases', (table) => {
        table.text('id').notNullable();
        for (const name of ['renewals', 'renewed_at']) table.bigInteger(name).notNullable();
      })
      .alterTable('pending', (table) => table.text('lease'))
      .alterTable('attempts', (table) => table.text('charges'))
      .createTable('daily_totals', createDailyTotals),
  '004-mends': ({ schema }) => schema.alterTable('attempts', addMends).alterTable('daily_totals', addMends),
  // They start empty, so a large ledger opens at once.
  '005-summaries': ({ schema }) =>
    schema
      .createTable('agent_summaries', createSummaries(['session', 'agent', 'parent_agent', 'task']))
      .createTable('model_summaries', createSummaries([]))
      .raw(forgetSummariesOn('delete'))
      .raw(forgetSummariesOn('update')),
  '006-claude': ({ schema }) =>
    schema
      .createTable('claude_calls', (table) => {
        addClaudeColumns(table);
        table.index('started_at');
      })
      .createTable('claude_days', (table) => {
        addClaudeColumns(table);
        table.unique(['started_at', 'project', 'model', 'session', 'kind', 'billing'], { indexName: 'claude_day' });
      }),
  '007-outcomes': ({ schema }) =>
    schema.createTable('outcomes', (table) => {
      table.text('id').primary();
      for (const name of ['source', 'role', 'model', 'gateway', 'model_id']) table.text(name).notNullable();
      for (const name of ['project', 'tier', 'effort', 'repository', 'task']) table.text(name);
      for (const name of ['at', 'priced', 'covered', 'unpriced_tokens']) table.bigInteger(name).notNullable();
      for (const name of ['passed', 'cost_unknown']) table.integer(name).notNullable();
      table.bigInteger('duration_ms');
      table.index('at');
    }),
  '008-outbox': ({ schema }) =>
    schema.createTable('outbox', (table) => {
      table.increments('seq');
      for (const name of ['address', 'entry']) table.text(name).notNullable();
      table.bigInteger('amount').notNullable();
      table.index(['address', 'seq', 'amount']);
    }),
  '009-forgotten-outcomes': ({ schema }) =>
    schema.createTable('forgotten_outcomes', (table) => {
      for (const name of ['id', 'repository', 'task']) table.text(name);
    }),
  '010-outcome-served': ({ schema }) => schema.alterTable('outcomes', (table) => table.text('served')),
};

export const migrationSource: Knex.MigrationSource<string> = {
  getMigrations: () => Promise.resolve(Object.keys(MIGRATIONS)),
  getMigrationName: (name) => name,
  getMigration: (name) =>
    Promise.resolve({
      up: async (knex) => MIGRATIONS[name]?.(knex),
      down: () => Promise.reject(new Error('the ledger is never migrated down')),
    }),
};
