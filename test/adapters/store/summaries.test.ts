import { expect, test } from '@jest/globals';
import { FakeStore } from '@sonata/domain/testing';
import Database from 'better-sqlite3';
import { toRow } from '../../../src/adapters/store/rows.js';
import { BATCH_CALLS, HURRIED_CALLS } from '../../../src/adapters/store/summaries.js';
import { DAY_MS, dayOf } from '../../../src/domain/money/amounts.js';
import { sandbox } from '../../support/use-sandbox.js';
import { costing, open, ORPHANED, startOf } from './ledger.js';

const CALLS = 2.5 * BATCH_CALLS;

/** Five days of calls that were not recorded in order of time. The tenth is an estimate. */
async function largeLedger() {
  const box = sandbox();
  const [store, fake] = [open(box), new FakeStore()];
  await store.inFlight();
  const database = new Database(`${box.state}/ledger.db`);
  box.defer(() => database.close());
  const starts = Array.from({ length: CALLS }, (_, n) =>
    startOf({
      startedAt: ((n * 7919) % CALLS) * ((5 * DAY_MS) / CALLS),
      ...{ project: `/${n % 2}`, session: `s${n % 3}`, agent: `a${n % 50}`, modelId: `id${n % 50 ? n % 5 : n % 7}` },
    }),
  );
  const settlements = starts.map((_, n) => costing(n, n === 9 ? ORPHANED : { durationMs: n }));
  const rows = starts.map((start, n) => ({ ...toRow(start, settlements[n].end), charges: n === 9 ? '{}' : null }));
  const columns = Object.keys(rows[0]);
  const insert = database.prepare(`insert into attempts (${columns}) values (${columns.map((name) => `@${name}`)})`);
  database.transaction(() => rows.forEach((row) => insert.run(row)))();
  fake.attempts.push(...starts.map((start, n) => ({ ...start, ...settlements[n].end })));
  const summed = () => database.prepare('select sum(attempts) from agent_summaries').pluck().get();
  return { box, store, fake, database, starts, summed };
}

const QUESTIONS = [{}, { since: DAY_MS }, { since: 1.5 * DAY_MS, project: '/1' }, { session: 's1' }];

async function reportsOf(store, filters = QUESTIONS) {
  const reports = [];
  for (const filter of filters) {
    for (const by of [['day', 'project'], ['agent']])
      reports.push((await store.groups(filter, by)).right.toSorted((a, b) => a.firstAt - b.firstAt));
    reports.push((await store.wholeTasks(filter)).right.toSorted((a, b) => a.priced - b.priced));
  }
  return reports;
}

test('summaries change no report, though two processes make them at once', async () => {
  const { box, store, fake, summed } = await largeLedger();
  const expected = await reportsOf(fake);
  expect(await Promise.all([reportsOf(store), reportsOf(open(box))])).toEqual([expected, expected]);
  expect(summed()).toBe(2 * BATCH_CALLS);
});

test('summaries follow an estimate that is replaced, a change by hand, and folding', async () => {
  const { store, database, starts, summed } = await largeLedger();
  const total = async () => (await store.groups({}, ['route'])).right[0].sums;
  const { priced } = await total();
  await store.settle(starts[9], [], () => costing(109));
  expect(await total()).toMatchObject({ priced: priced + 100, attempts: CALLS, estimated: 0 });
  database.exec(`update attempts set priced = priced + 1 where seq = ${BATCH_CALLS + 5}`);
  expect(await total()).toMatchObject({ priced: priced + 101 });
  const before = await reportsOf(store);
  await store.fold(DAY_MS);
  expect(await reportsOf(store)).toEqual(before);
  expect(summed()).toBe(2 * BATCH_CALLS);
});

test('a ledger that is locked for writing is still reported on', async () => {
  const { store, fake, database, summed } = await largeLedger();
  database.exec('begin immediate');
  expect(await reportsOf(store, [{}])).toEqual(await reportsOf(fake, [{}]));
  expect(summed()).toBeNull();
});

test('a report on today does not stop to sum a long history', async () => {
  const { store, database, summed } = await largeLedger();
  const since = Date.now();
  const same = database
    .prepare("select name from pragma_table_info('attempts') where name not in ('seq', 'id', 'started_at', 'day')")
    .pluck()
    .all();
  const copy = database.prepare(
    `insert into attempts (${same}, id, started_at, day)
     select ${same}, id || '+', ?, ? from attempts limit ?`,
  );
  const today = HURRIED_CALLS - CALLS + BATCH_CALLS;
  copy.run(since, dayOf(since), today);
  const calls = async () => (await store.groups({ since }, ['day'])).right[0].sums.attempts;
  expect([await calls(), summed()]).toEqual([today, null]);
  await store.groups({}, ['day']);
  expect([await calls(), summed()]).toEqual([today, CALLS + today]);
});
