import { copyFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { createStore } from '../../../src/adapters/store/sql-store.js';
import { chat } from '../../support/replies.js';
import { routed } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { balanceOf, costing, holding, open, startOf } from '../../adapters/store/ledger.js';

test('processes that meet a new ledger together all get to use it', async () => {
  const box = sandbox();
  const runs = await Promise.all(Array.from({ length: 6 }, () => box.run(['usage'])));
  expect(runs.map(({ stderr }) => stderr).join('')).toBe('');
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
