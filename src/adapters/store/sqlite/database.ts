// All that is particular to SQLite is in this folder, behind this file.
import { mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Database as Sqlite, Statement } from 'better-sqlite3';
import knex, { type Knex } from 'knex';
import type { Problem } from '../../../ports/index.js';
import { messageOf } from '../../../ports/problem.js';
import { errorCode } from '../../system/read-file.js';
import { migrationSource } from '../migrations.js';
import { OpenFiles, removeLeftovers, stamp, stampNew } from './log-guard.js';

export interface Database {
  /** Another for each opening, since the file may be a backup that knows nothing of this process's calls. */
  readonly lease: string;
  readonly reader: Knex;
  /** Runs `work` in a transaction, with no other write in between. Nothing else may use `reader` meanwhile. */
  write<A>(work: (transaction: Knex) => Promise<A>): Promise<A>;
  /** Whether another ledger has taken its place. */
  isReplaced(): boolean;
  /** Gives some of the unused space back to the disk, and says whether there is more. */
  shrink(): boolean;
  bytes(): number;
  close(): Promise<void>;
}

const LOCKED = 'database is locked';

export const isLocked = (error: unknown): boolean =>
  errorCode(error)?.startsWith('SQLITE_BUSY') === true || messageOf(error).includes(LOCKED);

const INCREMENTAL = 2;
const PAGES_PER_STEP = 2000;

function configure(connection: Sqlite): void {
  // SQLite's own busy wait would block the event loop, and with it Claude's traffic.
  connection.pragma('busy_timeout = 0');
  if (Number(connection.pragma('page_count', { simple: true })) <= 1) {
    connection.pragma(`auto_vacuum = ${INCREMENTAL}`);
    stampNew(connection);
  }
  // With WAL, NORMAL loses nothing when a process dies, and spares each call a disk flush.
  connection.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000');
}

/** knex prepares each query anew, which costs more than running it. Values are bound, so the texts are few. */
function keepStatements(connection: Sqlite): void {
  const prepare = connection.prepare.bind(connection);
  const statements = new Map<string, Statement>();
  connection.prepare = ((sql: string) => {
    const statement = statements.get(sql) ?? prepare(sql);
    statements.set(sql, statement);
    return statement;
  }) as Sqlite['prepare'];
}

/** Not knex's transaction, which builds a whole new client each time. The caller has the one connection to itself. */
async function write<A>(connection: Sqlite, work: () => Promise<A>): Promise<A> {
  connection.prepare('BEGIN IMMEDIATE').run();
  try {
    stamp(connection);
    const result = await work();
    connection.prepare('COMMIT').run();
    return result;
  } finally {
    if (connection.inTransaction) connection.exec('ROLLBACK');
  }
}

function shrink(connection: Sqlite): boolean {
  if (connection.pragma('freelist_count', { simple: true }) === 0) {
    // The first does the copying, and holds no writer up.
    connection.pragma('wal_checkpoint(PASSIVE)');
    if (connection.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0) throw new Error(LOCKED);
    return false;
  }
  // A file that was not made to shrink in steps is rewritten whole, once.
  if (connection.pragma('auto_vacuum', { simple: true }) === INCREMENTAL)
    connection.transaction(() => stamp(connection.exec(`PRAGMA incremental_vacuum(${PAGES_PER_STEP})`))).immediate();
  else connection.exec(`PRAGMA auto_vacuum = ${INCREMENTAL}; VACUUM`);
  return true;
}

async function isCurrent(database: Knex): Promise<boolean> {
  if (!(await database.schema.hasTable('knex_migrations'))) return false;
  const applied = await database('knex_migrations').orderBy('id').pluck<string[]>('name');
  return applied.join() === (await migrationSource.getMigrations([])).join();
}

/** knex's own lock is a table, which two processes that meet a new ledger would race to make. */
async function migrate(database: Knex, filename: string): Promise<void> {
  if (await isCurrent(database)) return;
  const { withLock } = await import('../../system/write-file.js');
  await withLock(filename, () => database.migrate.latest({ migrationSource }));
}

/** Opens the ledger, creating and migrating it as needed. */
export async function openDatabase(filename: string): Promise<Database> {
  mkdirSync(dirname(filename), { recursive: true, mode: 0o700 });
  await removeLeftovers(filename);
  const silent = (): void => undefined;
  const reader = knex({
    client: 'better-sqlite3',
    connection: { filename },
    useNullAsDefault: true,
    compileSqlOnError: false,
    pool: { min: 1, max: 1 },
    log: { warn: silent, error: silent, deprecate: silent },
  });
  try {
    const client = reader.client as Knex.Client;
    const connection = (await client.acquireConnection()) as Sqlite;
    await client.releaseConnection(connection);
    configure(connection);
    await migrate(reader, filename);
    keepStatements(connection);
    // Callers take turns, so the pool has nothing to arrange, and it would set timers for every query.
    client.acquireConnection = () => Promise.resolve(connection);
    client.releaseConnection = () => Promise.resolve();
    const files = new OpenFiles(filename);
    return {
      lease: crypto.randomUUID(),
      reader,
      write: (work) => write(connection, () => work(reader)),
      isReplaced: () => files.haveChanged(),
      shrink: () => shrink(connection),
      bytes: () => statSync(filename).size + statSync(`${filename}-wal`).size,
      close: () => files.close(connection, () => reader.destroy()),
    };
  } catch (error) {
    await reader.destroy();
    throw error;
  }
}

/** What went wrong and what to do, without the SQL that knex puts in front. */
export function explain(error: unknown): Problem {
  const [message, code = ''] = [messageOf(error), errorCode(error)];
  const lasting = (advice: string): Problem => ({ kind: 'unavailable', message: advice });
  if (message.includes('migration directory is corrupt')) return lasting('a newer sonata wrote it. Upgrade sonata.');
  if (/bindings file|NODE_MODULE_VERSION|did not self-register/.test(message))
    return lasting('SQLite is not built for this Node. Reinstall sonata.');
  const cause = message.split(' - ').at(-1) ?? message;
  if (isLocked(error) || code === 'ELOCKED')
    return { kind: 'busy', message: `${cause}. Close the program that holds it.` };
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code))
    return lasting(`${cause}. Restore it from a backup, or move it aside to start a new one. Nothing needs a restart.`);
  // A full disk also shows as a failure to write or to grow the log's index.
  if (/^(SQLITE_(FULL|IOERR)|ENOSPC|EDQUOT)/.test(code))
    return { kind: 'busy', message: `${cause}. Free some space on its disk.` };
  return lasting(`${cause}. Check its permissions and the free space on its disk.`);
}
