import { expect, jest, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import Database from 'better-sqlite3';
import { eventually } from '../../support/eventually.js';
import { sandbox } from '../../support/use-sandbox.js';
import { balanceOf, costing, holding, open, startOf } from './ledger.js';

const DAY = 86_400_000;

/** One process with a call in flight and one that looks on. Each beats only when its own clock is moved. */
async function twoProcesses(skew = 0) {
  const box = sandbox();
  const clocks = { holder: new FakeClock(DAY * 1000 + skew), watcher: new FakeClock(DAY * 1000) };
  const [holder, watcher] = [open(box, { clock: clocks.holder }), open(box, { clock: clocks.watcher })];
  const start = startOf();
  await holder.reserve(start, [], () => holding(10, 2));
  const ledger = new Database(`${box.state}/ledger.db`);
  box.defer(() => ledger.close());
  const beat = async (times, ...who) => {
    for (let n = 0; n < times; n++) for (const name of who) await clocks[name].advance(500);
  };
  const recorded = () => ledger.prepare('select outcome, priced from attempts').raw().all();
  return { holder, watcher, start, ledger, beat, recorded };
}

/** Has each look at the time find a second gone, so that no test waits for a lock. */
function hurry() {
  // Whole, or rounding decides whether five seconds have passed.
  let now = Math.ceil(performance.now());
  const spy = jest.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  return () => spy.mockRestore();
}

test.each([0, -DAY, DAY])('a call whose clock is off by %i ms is not charged while it runs', async (skew) => {
  const { watcher, beat, recorded } = await twoProcesses(skew);
  const report = balanceOf(watcher);
  await beat(30, 'holder', 'watcher');
  expect([await report, recorded()]).toEqual([{ spent: 0, reserved: 10 }, []]);
});

test.each([-DAY, -1000, DAY])("a report has a dead process's call, whose clock was off by %i ms", async (skew) => {
  const { watcher, beat, recorded } = await twoProcesses(skew);
  const report = balanceOf(watcher);
  await beat(10, 'watcher');
  expect([await report, recorded()]).toEqual([{ spent: 2, reserved: 0 }, [['orphaned', 2]]]);
});

test('a request that is held up by a dead reservation sets it lapsing', async () => {
  const { watcher, beat, recorded } = await twoProcesses();
  await watcher.reserve(startOf(), ['day'], () => ({ _tag: 'Left', left: 'full' }));
  await beat(10, 'watcher');
  expect(recorded()).toEqual([['orphaned', 2]]);
});

test.each([
  ['its next beat', ({ beat }) => beat(1, 'holder')],
  ['its next call', ({ holder }) => holder.reserve(startOf(), [], () => holding(0))],
])('a frozen process gets its hold back with %s, and its real figure counts', async (_, wake) => {
  const world = await twoProcesses();
  const { holder, watcher, start, beat, recorded } = world;
  await balanceOf(watcher);
  await beat(10, 'watcher');
  expect(recorded()).toHaveLength(1);
  await wake(world);
  expect([await balanceOf(holder), recorded()]).toEqual([{ spent: 0, reserved: 10 }, []]);
  await holder.settle(start, [], () => costing(3));
  expect([await balanceOf(holder), recorded()]).toEqual([{ spent: 3, reserved: 0 }, [['answered', 3]]]);
});

test('a lock makes no lease lapse, and a row that it kept out is written after it', async () => {
  const { holder, watcher, start, ledger, beat, recorded } = await twoProcesses();
  await balanceOf(watcher);
  ledger.exec('begin immediate');
  const relax = hurry();
  expect((await holder.settle(start, [], () => costing(3))).left.kind).toBe('busy');
  await beat(30, 'holder', 'watcher');
  relax();
  ledger.exec('rollback');
  await beat(2, 'watcher');
  // A try that met the lock is still pausing in real time, and may write the row at any moment from here on.
  expect(recorded().flat()).not.toContain('orphaned');
  await eventually(() => beat(1, 'holder').then(() => recorded().length > 0));
  expect(recorded()).toEqual([['answered', 3]]);
});

test('one lock is waited for once, however many calls meet it', async () => {
  const { holder, ledger } = await twoProcesses();
  ledger.exec('begin immediate');
  const relax = hurry();
  const tries = [];
  for (let n = 0; n < 3; n++) {
    performance.now.mockClear();
    expect((await holder.reserve(startOf(), [], () => holding(1))).left.kind).toBe('busy');
    tries.push(performance.now.mock.calls.length);
  }
  relax();
  ledger.exec('rollback');
  expect(tries).toEqual([7, 1, 1]);
});
