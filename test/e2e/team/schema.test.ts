import { readFileSync } from 'node:fs';
import { VERSION } from '../../../src/adapters/team/database/migrations.js';
import { PASSWORD, startPgbouncer, startPostgres } from '../../support/postgres.js';
import { closeConnections, connect, hold, joined, row } from '../../support/team-database.js';
import { rightOf } from '../../support/right-of.js';

let postgres, pooler, database;
beforeAll(async () => {
  postgres = await startPostgres();
  pooler = await startPgbouncer(postgres, { users: ['admin', 'member1'] });
  await postgres.newRole('admin');
  await postgres.newRole('stranger');
  await postgres.sql('alter role admin createrole');
});
beforeEach(async () => (database = await postgres.newDatabase()));
afterEach(closeConnections);
afterAll(async () => {
  await pooler.stop();
  await postgres.stop();
});

const joinAs = (url, member) => connect(url, member).database.join(member);

describe('the schema', () => {
  test.each([
    ['directly', () => database.url],
    ['through a transaction pooler', () => pooler.through(database.url)],
  ])("is created once by many first joins %s, apart from the user's tables", async (_, url) => {
    await database.sql('create table attempts (mine text); create table migrations (mine text)');
    const [ann] = await Promise.all(['ann', 'ann', 'member1', 'cy', 'di', 'ed'].map((name) => joined(url(), name)));
    expect((await ann.send({ rows: [row('a', 1)] })).members).toHaveLength(5);
    expect(await database.sql('select from sonata.migrations')).toHaveLength(VERSION);
    expect(await database.sql("select from pg_tables where schemaname = 'public'")).toHaveLength(2);
  });

  test('names its team alike at any address, and unlike any other', async () => {
    const id = rightOf(await joinAs(database.url, 'ann'));
    expect(rightOf(await joinAs(pooler.through(database.url), 'member1'))).toBe(id);
    expect(rightOf(await joinAs((await postgres.newDatabase()).url, 'ann'))).not.toBe(id);
  });

  test('that is newer and only adds is used as it is', async () => {
    await joined(database.url, 'ann');
    await database.sql(`
      alter table sonata.attempts add region text not null default 'anywhere';
      insert into sonata.migrations (version) values (${VERSION + 1})`);
    const member1 = await joined(database.url, 'member1');
    expect((await member1.send({ rows: [row('a', 7)] })).team.spent).toBe(7);
  });

  test('that is too new is refused on joining, on each exchange and for a cap', async () => {
    const ann = await joined(database.url, 'ann');
    await database.sql(`insert into sonata.migrations values (${VERSION + 1}, ${VERSION + 1})`);
    for (const result of [await joinAs(database.url, 'member1'), await ann.attempt(), await ann.database.setCap(1)])
      expect(result.left.message).toMatch(/too new.*Upgrade sonata/);
    expect(await database.sql('select name from sonata.members')).toEqual([{ name: 'ann' }]);
  });

  test('that is gone is named as the cause', async () => {
    const ann = await joined(database.url, 'ann');
    await database.sql('drop schema sonata cascade');
    for (const result of [await ann.attempt(), await ann.database.setCap(1)])
      expect(result.left.message).toMatch(/no ledger.*sonata team join/);
  });

  test("is not mixed into another program's of the same name", async () => {
    await database.sql('create schema sonata; create table sonata.members (mine text)');
    expect((await joinAs(database.url, 'ann')).left.message).toMatch(/already has a schema named sonata/);
    expect(await database.sql("select from pg_tables where schemaname = 'sonata'")).toHaveLength(1);
  });

  test('is left to the admin by a role that may not create it, and may be given to a role empty', async () => {
    expect((await joinAs(database.urlAs('admin'), 'ann')).left.message).toMatch(
      /admin must first run `sonata team join`/,
    );
    await database.sql('create schema sonata authorization admin');
    expect((await joinAs(database.urlAs('admin'), 'ann'))._tag).toBe('Right');
  });
});

test.each(['repeatable read', 'serializable'])('a default of %s is refused, with a fix that works', async (level) => {
  await database.sql(`alter database ${database.name} set default_transaction_isolation = '${level}'`);
  const ann = connect(database.url, 'ann');
  const [fix] = /ALTER ROLE.*/.exec((await ann.database.join('ann')).left.message);
  await ann.knex.raw(fix);
  expect((await joinAs(database.url, 'ann'))._tag).toBe('Right');
  await postgres.sql('alter role postgres reset all');
});

describe('the grants in docs/team.md', () => {
  const guide = readFileSync('docs/team.md', 'utf8');
  const statement = (start) => new RegExp(`\`(${start}[^\`]+)\``).exec(guide)[1];
  let admin, member1;
  beforeEach(async () => {
    const blocks = guide.matchAll(/```sql\n(.*?)```/gs);
    const [, grants] = [...blocks].find(([, sql]) => sql.includes('GRANT USAGE'));
    await database.sql(`alter database ${database.name} owner to admin`);
    admin = await joined(database.urlAs('admin'), 'ann');
    await admin.knex.raw(grants);
    await postgres.sql(`alter role member1 password '${PASSWORD}'`);
    member1 = await joined(pooler.through(database.urlAs('member1')), 'member1');
    rightOf(await admin.database.setCap(100));
    await member1.send({ rows: [row('spent', 30)] });
  });
  afterEach(() => database.sql('drop owned by sonata_member, member1; drop role member1, sonata_member'));

  test("let a member hold and record, and read the team's figures", async () => {
    await admin.send({ rows: [row('a', 5)] });
    expect((await member1.send({ holds: [hold('b', 9)] })).team).toEqual({ cap: 100, spent: 35, reserved: 9 });
    expect(await member1.knex('sonata.attempts').orderBy('member').pluck('member')).toEqual(['ann', 'member1']);
  });

  test('let only the admin change a cap', async () => {
    for (const cap of [[1000], [undefined], [1000, 'member1']])
      expect((await member1.database.setCap(...cap)).left.message).toMatch(/Only the team's admin/);
    expect((await member1.send()).team.cap).toBe(100);
  });

  test("keep a member from another's name and another's holds", async () => {
    await admin.send({ holds: [hold('a', 9)] });
    for (const result of [
      await member1.database.join('ann'),
      await member1.attempt({ member: 'ann', rows: [row('b', 1)] }),
    ])
      expect(result.left.message).toMatch(/joined the team with another database role/);
    expect((await member1.send({ withdrawn: ['a'], rows: [row('a', 0)] })).team.reserved).toBe(9);
  });

  test('keep a member from lowering what was spent', async () => {
    const tables = await database.sql("select tablename from pg_tables where schemaname = 'sonata'");
    const writes = [
      ...tables.map(({ tablename }) => `delete from sonata.${tablename}`),
      'update sonata.balances set spent = 0',
      "insert into sonata.balances values ('2000-01-01', 'member1', -1)",
      "select sonata.take_back('member1', 'spent', 9)",
    ];
    for (const sql of writes) await expect(member1.knex.raw(sql)).rejects.toMatchObject({ code: '42501' });
    expect((await member1.send({ rows: [row('spent', 0)], withdrawn: ['spent'] })).team.spent).toBe(30);
  });

  test('keep a member from escaping a cap under a second name', async () => {
    rightOf(await admin.database.setCap(10, 'member1'));
    expect((await member1.database.join('other')).left.message).toMatch(/another name, which has a cap/);
    expect((await member1.send()).members).toHaveLength(2);
    rightOf(await member1.database.join('member1'));
  });

  test('let more members join through a role that is shared, though one has a cap', async () => {
    rightOf(await member1.database.join('member2'));
    for (const name of ['ann', 'member1']) rightOf(await admin.database.setCap(10, name));
    rightOf(await member1.database.join('member3'));
    rightOf(await admin.database.join('member4'));
  });

  test('make a second admin', async () => {
    await admin.knex.raw(statement('GRANT INSERT'));
    for (const cap of [200, undefined, 300]) {
      rightOf(await member1.database.setCap(cap));
      expect((await admin.send()).team.cap).toBe(cap);
    }
  });

  test('shut a member out', async () => {
    await admin.knex.raw(statement('ALTER ROLE'));
    expect((await joinAs(database.urlAs('member1'), 'member1')).left.message).toMatch(/not permitted to log in/);
  });

  test('are named to a role that lacks them', async () => {
    expect((await joinAs(database.urlAs('stranger'), 'cy')).left.message).toMatch(/grants in docs\/team.md/);
  });
});
