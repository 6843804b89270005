import { copyFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { FakeStore } from '@sonata/domain/testing';
import Database from 'better-sqlite3';
import { createStore } from '../../../src/adapters/store/sql-store.js';
import { chat } from '../../support/replies.js';
import { routed } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { balanceOf, costing, holding, open, ORPHANED, startOf } from './ledger.js';

test('an attempt reads back as it was written, after the ledger is closed and opened', async () => {
  const box = sandbox();
  const start = startOf({
    project: "/it's; DROP TABLE é",
    agent: 'a',
    task: 't',
    effort: 'max',
    passedOver: [{ candidate: 'x', kind: 'cap' }],
  });
  const settlement = costing(9e15, {
    status: 200,
    sentLevel: 'high',
    rates: { input: 0.5 },
    priceSource: 'config',
    isEstimated: true,
  });
  const first = createStore(box);
  await first.settle(start, [], () => settlement);
  await first.close();
  const second = open(box);
  expect((await second.recent({}, 5)).right).toEqual([{ ...start, ...settlement.end }]);
  expect([(await second.taskOf('a')).right, (await second.taskOf('b')).right]).toEqual(['t', undefined]);
});

test('a reservation counts until it is settled, and then only its cost does', async () => {
  const store = open(sandbox());
  const start = startOf();
  const balance = async () => (await store.balances(['day'])).right('day');
  await store.reserve(start, [], () => holding(10));
  expect([await balance(), (await store.inFlight()).right]).toEqual([{ spent: 0, reserved: 10 }, [start]]);
  await store.settle(start, [], () => costing(3));
  expect([await balance(), (await store.inFlight()).right]).toEqual([{ spent: 3, reserved: 0 }, []]);
});

test('connections that race for a new ledger and one cap admit no more than fits', async () => {
  const box = sandbox();
  const stores = Array.from({ length: 4 }, () => open(box));
  const decide = (balances) => (balances('day').reserved < 5 ? holding(1) : { _tag: 'Left', left: 'full' });
  const results = await Promise.all(
    Array.from({ length: 40 }, (_, index) => stores[index % 4].reserve(startOf(), ['day'], decide)),
  );
  expect(results.filter((result) => result._tag === 'Left')).toEqual([]);
  expect(results.filter((result) => result.right === undefined)).toHaveLength(5);
});

test('processes that meet a new ledger together all get to use it', async () => {
  const box = sandbox();
  const runs = await Promise.all(Array.from({ length: 6 }, () => box.run(['usage'])));
  expect(runs.map(({ stderr }) => stderr).join('')).toBe('');
});

test('a ledger that is damaged or newer is named and left alone, and is used once mended', async () => {
  const box = sandbox();
  const path = `${box.state}/ledger.db`;
  box.write(path, 'not a database, but long enough to hold a header');
  const store = open(box);
  expect((await store.balances([])).left.message).toMatch(
    /ledger\.db cannot be used: file is not a database\. Restore it/,
  );
  expect(box.read(path)).toMatch(/^not a database/);
  box.write(path, '');
  expect((await store.balances([]))._tag).toBe('Right');

  new Database(path).exec("insert into knex_migrations (name, batch) values ('999-future', 2)").close();
  expect((await open(box).balances([])).left.message).toMatch(/a newer sonata wrote it/);
});

test('a row that could not be written is written later, at the latest on closing', async () => {
  const box = sandbox();
  box.write(`${box.state}/ledger.db`, 'not a database, but long enough to hold a header');
  const store = createStore(box);
  expect((await store.settle(startOf(), [], () => costing(3)))._tag).toBe('Left');
  box.write(`${box.state}/ledger.db`, '');
  await store.close();
  expect((await open(box).balances(['day'])).right('day').spent).toBe(3);
});

test('rows follow the path when the ledger is moved aside', async () => {
  const box = sandbox();
  const store = open(box);
  await store.settle(startOf(), [], () => costing(1));
  renameSync(box.state, `${box.state}-old`);
  await Promise.all([2, 4].map((amount) => store.settle(startOf(), [], () => costing(amount))));
  expect((await open(box).balances(['day'])).right('day').spent).toBe(6);
});

describe.each([
  ['SQL', () => open(sandbox())],
  ['memory', () => new FakeStore()],
])('an attempt that is settled more than once in %s', (_, make) => {
  const [guess, estimate, counted] = [costing(9, ORPHANED), costing(5, { isEstimated: true }), costing(3)];

  test.each([
    ['keeps its first count', [counted, costing(4)], 3],
    ['keeps a count against an estimate', [counted, estimate, guess], 3],
    ['keeps its first estimate', [estimate, costing(6, { isEstimated: true }), guess], 5],
    ['takes each surer figure', [guess, estimate, counted], 3],
  ])('%s', async (_, settlements, spent) => {
    const [store, start] = [make(), startOf()];
    for (const settlement of settlements) await store.settle(start, [], () => settlement);
    expect((await store.recent({}, 9)).right.map(({ cost }) => cost.priced)).toEqual([spent]);
    expect((await balanceOf(store)).spent).toBe(spent);
  });

  test('gets back the allowance that its estimate used', async () => {
    const [store, start] = [make(), startOf()];
    await store.settle(start, [], () => ({ ...guess, charges: { plan: 4, day: 5 } }));
    await store.settle(start, ['plan'], (balances) => ({ ...counted, charges: { plan: 3 + balances('plan').spent } }));
    const balances = (await store.balances(['plan', 'day'])).right;
    expect([balances('plan').spent, balances('day').spent]).toEqual([3, 0]);
  });
});

describe('a ledger that is restored under open connections', () => {
  const spend = async (store, calls) => {
    for (let n = 0; n < calls; n++) expect((await store.settle(startOf(), [], () => costing(1)))._tag).toBe('Right');
  };

  /** The backup has 3 calls, the file 60, and the log 5 more. */
  async function outgrown() {
    const box = sandbox();
    const [path, backup] = [`${box.state}/ledger.db`, box.path('backup')];
    for (const calls of [3, 57]) {
      const earlier = createStore(box);
      await spend(earlier, calls);
      await earlier.close();
      if (calls === 3) copyFileSync(path, backup);
    }
    const store = open(box);
    await spend(store, 5);
    return { box, path, backup, store };
  }

  async function expectWhole({ box, path, store }, calls) {
    await spend(store, 1);
    await store.close();
    const database = new Database(path);
    const rows = database.prepare('select count(*) from attempts').pluck().get();
    expect([database.pragma('integrity_check', { simple: true }), rows]).toEqual(['ok', calls + 1]);
    database.close();
    expect((await balanceOf(open(box))).spent).toBe(calls + 1);
  }

  const removeLog = (path) => ['-wal', '-shm'].forEach((suffix) => rmSync(path + suffix));
  describe.each([
    ['copied over it', 3, (path, backup) => copyFileSync(backup, path)],
    ['renamed over it', 3, (path, backup) => renameSync(backup, path)],
    ['copied over it without its log', 3, (path, backup) => (removeLog(path), copyFileSync(backup, path))],
    ['moved aside', 0, (path) => renameSync(path, `${path}.old`)],
    ['emptied', 0, (path) => writeFileSync(path, '')],
  ])('%s', (_, calls, restore) => {
    test.each([
      ['an old connection', () => {}],
      ['a new process', ({ box }) => box.sonata(['usage'])],
      ['a connection that closes', ({ store }) => store.close()],
    ])('and met first by %s', async (_, meet) => {
      const world = await outgrown();
      restore(world.path, world.backup);
      await meet(world);
      await expectWhole(world, calls);
    });

    test('beside an idle router that stops later', async () => {
      const world = await outgrown();
      const { ask, router, first } = await routed(world.box, { first: {} });
      first.script(chat.says('ok'));
      await ask();
      restore(world.path, world.backup);
      await balanceOf(world.store);
      router.child.kill();
      await router.closed;
      await expectWhole(world, calls);
    });
  });

  test('after damage was reported', async () => {
    const world = await outgrown();
    writeFileSync(world.path, 'junk'.repeat(10_000));
    expect((await world.store.groups({}, ['day'])).left).toMatchObject({ kind: 'unavailable' });
    copyFileSync(world.backup, world.path);
    await expectWhole(world, 3);
  });

  test('after a new one was begun in its place', async () => {
    const world = await outgrown();
    renameSync(world.path, `${world.path}.old`);
    await spend(world.store, 9);
    copyFileSync(world.backup, world.path);
    await expectWhole(world, 3);
  });

  test('keeps its log when the whole folder is copied', async () => {
    const { box, path } = await outgrown();
    box.write('copy/ledger.db', '');
    for (const suffix of ['', '-wal']) copyFileSync(path + suffix, box.path(`copy/ledger.db${suffix}`));
    expect((await balanceOf(open(box, { state: box.path('copy') }))).spent).toBe(65);
  });

  test('gets the reservations of the calls that are running', async () => {
    const { path, backup, store } = await outgrown();
    await store.reserve(startOf(), [], () => holding(10));
    copyFileSync(backup, path);
    await store.reserve(startOf(), [], () => holding(20));
    expect(await balanceOf(store)).toEqual({ spent: 3, reserved: 30 });
  });
});
