import type { Knex } from 'knex';
import { LOCKS, MIGRATION_LOCK } from './locks.js';
import { moneyFunctions } from './money-functions.js';
import { createMoneyTables } from './money-tables.js';
import { createOutcomeTable } from './outcome-table.js';
import { createSummaries } from './summary-tables.js';

/** It keeps sonata's tables apart from the database's others. */
export const SCHEMA = 'sonata';

export interface Migration {
  /** The lowest `VERSION` that can use the schema afterwards. Without it, every one that could before. */
  readonly oldestClient?: number;
  up(transaction: Knex): Promise<void>;
}

/** In order. A released migration never changes, and a new one only adds, since members run different versions. */
const MIGRATIONS: readonly Migration[] = [
  {
    async up(transaction) {
      await createMoneyTables(transaction.schema.withSchema(SCHEMA));
      const columns = await transaction('attempts').withSchema(SCHEMA).columnInfo();
      await transaction.raw(moneyFunctions(Object.keys(columns)));
    },
  },
  { up: createSummaries },
  { up: createOutcomeTable },
];

export const VERSION = MIGRATIONS.length;

/** Read from the catalog's tables, since a lookup by name may be answered from before the wait for the lock. */
const hasSchema = async (database: Knex): Promise<boolean> =>
  (await database('pg_catalog.pg_namespace').where({ nspname: SCHEMA }).first('nspname')) !== undefined;

async function versionOf(database: Knex): Promise<number> {
  const table = { schemaname: SCHEMA, tablename: 'migrations' };
  if (!(await database('pg_catalog.pg_tables').where(table).first('tablename'))) return 0;
  return Math.max(0, ...((await database('migrations').withSchema(SCHEMA).pluck('version')) as number[]));
}

async function createSchema(transaction: Knex): Promise<void> {
  // An admin may have been given the schema, and no right to create one.
  if (!(await hasSchema(transaction))) await transaction.schema.createSchema(SCHEMA);
  await transaction.schema.withSchema(SCHEMA).createTable('migrations', (table) => {
    table.integer('version').primary();
    table.integer('oldest_client').notNullable().defaultTo(1);
  });
}

export const isBehind = async (database: Knex): Promise<boolean> => (await versionOf(database)) < VERSION;

/** Knex's own migrator creates its tables before it locks, and refuses a schema that is ahead of it. */
export const migrate = (database: Knex): Promise<void> =>
  database.transaction(
    async (transaction) => {
      // A machine that goes to sleep halfway must not keep the team's tables locked.
      await transaction.raw("set local idle_in_transaction_session_timeout = '10s'");
      await transaction.raw('select pg_advisory_xact_lock(?, ?)', [LOCKS, MIGRATION_LOCK]);
      let version = await versionOf(transaction);
      if (version === 0) await createSchema(transaction);
      for (const migration of MIGRATIONS.slice(version)) {
        await migration.up(transaction);
        await transaction('migrations')
          .withSchema(SCHEMA)
          .insert({ version: ++version, oldest_client: migration.oldestClient });
      }
    },
    { isolationLevel: 'read committed' },
  );
