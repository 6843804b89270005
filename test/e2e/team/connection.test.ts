import { execFile } from 'node:child_process';
import { inspect, promisify } from 'node:util';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { explain, openConnection } from '../../../src/adapters/team/connection/connection.js';
import { eventually } from '../../support/eventually.js';
import { PASSWORD, startPgbouncer, startPostgres, startRelay } from '../../support/postgres.js';
import { freePort, ROOT } from '../../support/sandbox.js';

let postgres, pooler, database;
const cleanUps = [];
beforeAll(async () => {
  postgres = await startPostgres();
  pooler = await startPgbouncer(postgres);
  database = await postgres.newDatabase();
  await postgres.newRole('ann');
}, 60_000);
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));
afterAll(async () => {
  await pooler?.stop();
  await postgres?.stop();
});

function open(url = database.url, options = {}) {
  const { knex, close } = openConnection(url, { home: postgres.folder, ...options }).right;
  cleanUps.push(close);
  return knex;
}

async function relayed() {
  const relay = await startRelay(postgres.port);
  cleanUps.push(relay.stop);
  return relay;
}

const valueOf = async (knex, sql) => (await knex.raw(`SELECT ${sql} AS value`)).rows[0].value;

async function problemOf(query) {
  const error = await query.then(
    () => undefined,
    (error) => error,
  );
  expect(error).toBeDefined();
  expect(inspect(error, { showHidden: true, getters: true, depth: 9 })).not.toMatch(/hunter2|postgresql:|SELECT/);
  const { kind, message } = explain(error);
  return `${kind}: ${message}`;
}

describe('numbers', () => {
  it("come back exact, and pg's own parsers stay as they were", async () => {
    const knex = open();
    expect(await valueOf(knex, '9007199254740991::bigint')).toBe(Number.MAX_SAFE_INTEGER);
    expect(await valueOf(knex, '(SELECT sum(n::bigint) FROM generate_series(1, 4) n)')).toBe(10);
    expect(await valueOf(knex, 'ARRAY[-5, NULL]::bigint[]')).toEqual([-5, null]);
    expect(await valueOf(knex, "'[9007199254740991]'::jsonb")).toEqual([Number.MAX_SAFE_INTEGER]);
    expect(pg.types.getTypeParser(20)('5')).toBe('5');
  });

  it.each(['9007199254740993::bigint', '-9007199254740993::numeric', 'ARRAY[2^60]::bigint[]', 'to_json(1e18)'])(
    'are never rounded: %s',
    async (sql) => {
      const knex = open();
      expect(await problemOf(valueOf(knex, sql))).toContain('past 2^53');
      expect(await valueOf(knex, '1')).toBe(1);
    },
  );
});

describe('a problem', () => {
  const tried = (url) => problemOf(valueOf(open(url), '1'));

  it('names the database, the cause and the fix', async () => {
    const port = await freePort();
    expect(await tried(`postgres://ann:${PASSWORD}@127.0.0.1:${port}/team`)).toBe(
      `busy: The team's database 127.0.0.1:${port}/team cannot be used: it refused the connection. Check that it is running, and the host and port.`,
    );
  });

  it('tells the refusals of a login apart', async () => {
    const wrong = database.url.replace(PASSWORD, `${PASSWORD}x`);
    expect(await tried(wrong)).toMatch(/^unavailable.*refused the user or the password/);
    expect(await tried(pooler.through(wrong))).toMatch(/^unavailable.*refused the user or the password/);
    expect(await tried(database.url.replace(`:${PASSWORD}`, ''))).toMatch(/^unavailable.*the URL has none/);
    expect(await tried(postgres.url('absent'))).toMatch(/^unavailable.*does not exist. Create it/);
    expect(await tried(pooler.through(postgres.url('absent')))).toMatch(/^unavailable.*does not exist. Create it/);
    expect(await tried(pooler.through(`${database.url}?options=-cwork_mem%3D1MB`))).toContain('Remove options');
    await postgres.sql(`CREATE ROLE crowd LOGIN PASSWORD '${PASSWORD}' CONNECTION LIMIT 0`);
    expect(await tried(database.urlAs('crowd'))).toMatch(/^busy.*too many connections/);
  });

  it("tells a query's refusals apart, and quotes no value", async () => {
    const readOnly = open(`${database.url}?options=-c%20default_transaction_read_only%3Don`);
    expect(await problemOf(readOnly.raw('CREATE TABLE t ()'))).toMatch(/^unavailable.*read-only/);
    const ann = open(database.urlAs('ann'));
    expect(await problemOf(ann('pg_authid'))).toMatch(/^unavailable.*permission denied for table pg_authid.*grants/);
    expect(await problemOf(ann.raw('SELECT ?::bigint', [PASSWORD]))).toContain('refused a value');
  });

  it('counts a name that is not found as one that may clear', () => {
    expect(explain(Object.assign(new Error('getaddrinfo'), { code: 'EAI_AGAIN' }))).toEqual({
      kind: 'busy',
      message: expect.stringContaining('host name was not found'),
    });
  });
});

describe('the connection', () => {
  it('is one, and a query on it is one round trip', async () => {
    const relay = await relayed();
    const knex = open(relay.through(database.url));
    const pids = await Promise.all([1, 2, 3].map(() => valueOf(knex, 'pg_backend_pid()')));
    expect(new Set(pids).size).toBe(1);
    relay.roundTrips = 0;
    await knex.raw('SELECT ?::int', [1]);
    expect(relay.roundTrips).toBe(1);
  });

  it('works through a transaction pooler, and by a unix socket whatever the sslmode', async () => {
    expect(await open(pooler.through(database.url)).transaction((inside) => valueOf(inside, '1'))).toBe(1);
    const socket = `postgres://ann@/${database.name}?host=${postgres.folder}&port=${postgres.port}&sslmode=verify-full`;
    expect(await valueOf(open(socket), 'current_user')).toBe('ann');
  });

  it('goes on to the next host when one is down, silent or read-only', async () => {
    const silent = await relayed();
    silent.blackhole();
    const url = database.url.replace('@', `@127.0.0.1:${await freePort()},127.0.0.1:${silent.port},`);
    expect(await valueOf(open(`${url}?connect_timeout=1&target_session_attrs=primary`), '1')).toBe(1);

    const relay = await relayed();
    const two = database.url.replace(`/${database.name}`, `,127.0.0.1:${relay.port}/${database.name}`);
    const readOnly = `${two}?target_session_attrs=read-write&options=-cdefault_transaction_read_only%3Don`;
    expect(await problemOf(valueOf(open(readOnly), '1'))).toContain('read-only');
    expect(relay.connections).toBeGreaterThan(0);
  });

  it('fails all who wait when it falls silent, and the next use reconnects', async () => {
    const relay = await relayed();
    const knex = open(`${relay.through(database.url)}?sslmode=disable&connect_timeout=1`, { queryMs: 2000 });
    await knex.raw('SELECT 1');
    relay.blackhole();
    const three = () => Promise.all([1, 2, 3].map(() => problemOf(valueOf(knex, '1'))));
    expect(await three()).toEqual(Array(3).fill(expect.stringMatching(/^busy.*no answer in 2 s/)));
    expect(await three()).toEqual(Array(3).fill(expect.stringMatching(/^busy.*no answer in 1 s/)));
    expect(relay.connections).toBe(2);
    relay.restore();
    await knex.raw('SELECT 1');
    expect(relay.connections).toBe(3);
  }, 30_000);

  it('says why a transaction broke', async () => {
    const relay = await relayed();
    const knex = open(relay.through(database.url));
    const cut = knex.transaction((inside) => (relay.cut(), valueOf(inside, '1')));
    expect(await problemOf(cut)).toMatch(/^busy.*connection was lost/);
    expect(await valueOf(knex, '1')).toBe(1);
  });

  it('outlives the server, killed in a query or while it is idle', async () => {
    const [busy, idle] = [open(), open()];
    await valueOf(idle, '1');
    const problem = problemOf(valueOf(busy, 'pg_sleep(20)'));
    await eventually(async () => (await postgres.sql("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))[0]);
    await postgres.restart();
    expect(await problem).toMatch(/^busy/);
    expect([await valueOf(busy, '1'), await valueOf(idle, '1')]).toEqual([1, 1]);
  });

  it('closes without waiting for a silent server', async () => {
    const relay = await relayed();
    relay.blackhole();
    const { knex, close } = openConnection(`${relay.through(database.url)}?sslmode=disable&connect_timeout=999`).right;
    const problem = problemOf(valueOf(knex, '1'));
    await eventually(() => relay.connections);
    await close();
    expect(await problem).toContain('closed its connection');
  });

  it('loads pg late, heeds no PG variable, prints nothing and lets a command end', async () => {
    const script = `
      import { createRequire } from 'node:module';
      import { openConnection } from './src/adapters/team/connection/connection.ts';
      const wasLoaded = Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('/pg/lib/'));
      const { knex } = openConnection(process.env.TEAM_URL).right;
      await knex.raw('nonsense').catch(() => undefined);
      const { rows } = await knex.raw("SELECT current_user, current_setting(?) AS name, current_setting(?) AS ro",
        ['application_name', 'transaction_read_only']);
      console.log(JSON.stringify([wasLoaded, ...Object.values(rows[0])]));`;
    const env = {
      HOME: postgres.folder,
      TEAM_URL: database.urlAs('ann'),
      PGHOST: '/absent',
      PGPORT: '1',
      PGUSER: 'postgres',
      PGPASSWORD: 'wrong',
      PGDATABASE: 'absent',
      PGOPTIONS: '-c default_transaction_read_only=on',
      PGREPLICATION: 'true',
      PGAPPNAME: 'other',
      PGSSLMODE: 'require',
      PGSSLNEGOTIATION: 'direct',
    };
    const args = ['--import', 'tsx', '--input-type=module', '--eval', script];
    expect(await promisify(execFile)(process.execPath, args, { cwd: ROOT, env, timeout: 25_000 })).toEqual({
      stdout: '[false,"ann","sonata","off"]\n',
      stderr: '',
    });
  }, 30_000);
});
