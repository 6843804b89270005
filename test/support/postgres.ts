// Real servers on loopback, for tests and benchmarks.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findPostgresProgram } from '../../scripts/programs.mjs';
import { eventually } from './eventually.js';
import { freePort } from './sandbox.js';

export { startRelay } from './tcp-relay.js';

/** Every role's, unless a test gives one another. */
export const PASSWORD = 'hunter2-not-for-logs';

export function postgresProgram(name) {
  const path = findPostgresProgram(name);
  if (!path) throw new Error(`The tests need ${name}. \`npm test\` installs it, or says how to.`);
  return path;
}

/** A scratch folder, and how to run a server in it. Neither server runs as root. */
function workplace(files) {
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  const owner = process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
  const folder = mkdtempSync(join(tmpdir(), 'sonata-pg-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, { mode: 0o600 });
  if (owner) for (const name of ['.', ...Object.keys(files)]) chownSync(join(folder, name), owner.uid, owner.gid);
  return { folder, options: { ...owner, cwd: folder, env: { LC_ALL: 'C' } } };
}

/** Starts a server, waits until `isReady`, and gives what ends it. */
async function serve(program, args, options, isReady, signal) {
  const child = spawn(postgresProgram(program), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (text) => (log = (log + text).slice(-100_000)));
  const exited = once(child, 'exit');
  const endNow = () => child.kill(signal);
  process.once('exit', endNow);
  const end = async () => {
    process.off('exit', endNow);
    endNow();
    await exited;
  };
  await eventually(() => {
    if (child.exitCode !== null) throw new Error(`${program} did not start: ${log}`);
    return isReady(log);
  }).catch(async (error) => {
    await end();
    throw error;
  });
  return { end, log: () => log };
}

/**
 * Starts PostgreSQL. TCP needs a password, unless `hba` gives other lines of pg_hba.conf.
 * `settings` are those of postgresql.conf, and may name `files` as `../NAME`.
 */
export async function startPostgres({ settings = {}, files = {}, hba = ['host all all all scram-sha-256'] } = {}) {
  const { folder, options } = workplace({ ...files, 'hba.conf': ['local all all trust', ...hba, ''].join('\n') });
  const initdb = ['-D', 'data', '-U', 'postgres', '-E', 'UTF8', '--no-sync', '-A', 'trust'];
  await promisify(execFile)(postgresProgram('initdb'), initdb, options);
  const port = await freePort();
  const all = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: folder,
    hba_file: join(folder, 'hba.conf'),
    fsync: 'off',
    full_page_writes: 'off',
    ...settings,
  };
  const args = ['-D', 'data', ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])];
  // SIGQUIT is the immediate shutdown: no checkpoint, and recovery at the next start, as after a crash.
  const start = () => serve('postgres', args, options, (log) => log.includes('ready to accept'), 'SIGQUIT');
  let running = await start();
  let databases = 0;

  /** Runs SQL as the superuser, and gives the rows of its last statement. */
  async function sql(text, database = 'postgres', values) {
    const client = new pg.Client({ host: folder, port, user: 'postgres', database, ssl: false });
    client.on('error', () => undefined);
    await client.connect();
    try {
      return [await client.query(text, values)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  }
  const url = (database, user = 'postgres') => `postgresql://${user}:${PASSWORD}@127.0.0.1:${port}/${database}`;
  await sql(`ALTER ROLE postgres PASSWORD '${PASSWORD}'`);

  return {
    port,
    /** Also where its unix socket is. */
    folder,
    sql,
    url,
    log: () => running.log(),
    /** An empty database. `url` is the superuser's, and `urlAs` another role's. */
    async newDatabase() {
      const name = `team_${++databases}`;
      await sql(`CREATE DATABASE ${name}`);
      return {
        name,
        url: url(name),
        urlAs: (user) => url(name, user),
        sql: (text, values) => sql(text, name, values),
      };
    },
    newRole: (name) => sql(`CREATE ROLE "${name}" LOGIN PASSWORD '${PASSWORD}'`),
    kill: () => running.end(),
    /** On the same port and data, whether it was running or killed. */
    async restart() {
      await running.end();
      running = await start();
    },
    async stop() {
      await running.end();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Starts pgbouncer in transaction mode, in front of `postgres`, for the superuser and `users`. */
export async function startPgbouncer(postgres, { users = [], poolSize = 4 } = {}) {
  const port = await freePort();
  const { folder, options } = workplace({
    'users.txt': ['postgres', ...users].map((user) => `"${user}" "${PASSWORD}"\n`).join(''),
    'pgbouncer.ini': [
      '[databases]',
      `* = host=127.0.0.1 port=${postgres.port}`,
      '[pgbouncer]',
      'listen_addr = 127.0.0.1',
      `listen_port = ${port}`,
      'unix_socket_dir =',
      'auth_type = scram-sha-256',
      'auth_file = users.txt',
      'pool_mode = transaction',
      `default_pool_size = ${poolSize}`,
      'max_client_conn = 500',
      'server_login_retry = 0.1',
      // Each transaction gets another server connection, and finds nothing that the last one left in it.
      'server_round_robin = 1',
      'server_reset_query_always = 1',
      '',
    ].join('\n'),
  });
  const { end } = await serve('pgbouncer', ['pgbouncer.ini'], options, (log) => log.includes('process up'), 'SIGKILL');
  return {
    port,
    /** The same URL, through the pooler. */
    through: (url) => url.replace(`:${postgres.port}/`, `:${port}/`),
    async stop() {
      await end();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
