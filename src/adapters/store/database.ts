import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import knex, { type Knex } from 'knex';
import { messageOf } from '../../domain/problem.js';
import { errorCode } from '../system/read-file.js';
import { migrationSource } from './migrations.js';

const BUSY_PATIENCE_MS = 5000;

const isLocked = (error: unknown): boolean =>
  errorCode(error)?.startsWith('SQLITE_BUSY') === true || messageOf(error).includes('database is locked');

/** SQLite's own busy wait would block the event loop, and with it Claude's traffic. */
export async function whenFree<A>(work: () => Promise<A>): Promise<A> {
  const deadline = Date.now() + BUSY_PATIENCE_MS;
  for (let pause = 1; ; pause = Math.min(pause * 2, 50)) {
    try {
      return await work();
    } catch (error) {
      if (!isLocked(error) || Date.now() > deadline) throw error;
      await sleep(pause * (0.5 + Math.random()));
    }
  }
}

function configure(connection: Database, done: (error: unknown, connection: Database) => void): void {
  try {
    // With WAL, NORMAL loses nothing when a process dies, and spares each call a disk flush.
    connection.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    done(undefined, connection);
  } catch (error) {
    connection.close();
    done(error, connection);
  }
}

async function isCurrent(database: Knex): Promise<boolean> {
  if (!(await database.schema.hasTable('knex_migrations'))) return false;
  const applied = await database('knex_migrations').orderBy('id').pluck<string[]>('name');
  return applied.join() === (await migrationSource.getMigrations([])).join();
}

/** knex's own lock is a table, which two processes that meet a new ledger would race to make. */
async function migrate(database: Knex, filename: string): Promise<void> {
  if (await isCurrent(database)) return;
  const { withLock } = await import('../system/write-file.js');
  await withLock(filename, () => database.migrate.latest({ migrationSource }));
}

/** Opens the ledger, creating and migrating it as needed. All that is particular to SQLite is in this file. */
export async function openDatabase(filename: string): Promise<Knex> {
  mkdirSync(dirname(filename), { recursive: true, mode: 0o700 });
  const silent = (): void => undefined;
  const database = knex({
    client: 'better-sqlite3',
    connection: { filename },
    useNullAsDefault: true,
    compileSqlOnError: false,
    pool: { min: 1, max: 1, afterCreate: configure },
    log: { warn: silent, error: silent, deprecate: silent },
  });
  try {
    await whenFree(() => migrate(database, filename));
    return database;
  } catch (error) {
    await database.destroy();
    throw error;
  }
}

/** What went wrong and what to do, without the SQL that knex puts in front. */
export function explain(error: unknown): string {
  const message = messageOf(error);
  if (message.includes('migration directory is corrupt')) return 'a newer sonata wrote it. Upgrade sonata.';
  if (/bindings file|NODE_MODULE_VERSION/.test(message)) return 'SQLite is not built for this Node. Reinstall sonata.';
  const cause = message.split(' - ').at(-1) ?? message;
  if (isLocked(error)) return `${cause}. Close the program that holds it.`;
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(errorCode(error) ?? ''))
    return `${cause}. Restore it, or move it aside to start a new one.`;
  return `${cause}. Check its permissions and the free space on its disk.`;
}
