import { expect, test } from '@jest/globals';
import { cancelRun } from '../../../src/app/dispatch/cancel-run.js';
import { collectRuns } from '../../../src/app/dispatch/collect-runs.js';
import { listRuns } from '../../../src/app/dispatch/read-runs.js';
import { tailRun } from '../../../src/app/dispatch/watch-run.js';
import { finished, PROJECT, studio, untilStopped } from './studio.js';

const never = () => new Promise(() => {});

test('a silent run is STALLED, and waiting for it again gives it more time', async () => {
  const { dispatch, wait, script, sleep } = studio();
  script('a', () => sleep(3500).then(() => finished('Slow.')));
  expect((await dispatch()).state).toBe('STALLED');
  expect((await wait('run1')).state).toBe('DONE');
});

test('tail shows each line once, and wait gives up at its window', async () => {
  const { start, wait, script, ports, until, sleep } = studio();
  script('a', async (host) => {
    await sleep(1000);
    host.emit({ type: 'step', text: 'read\nx.ts' });
    return untilStopped(host);
  });
  await start();
  const tail = () => until(tailRun(ports, 'run1', 1.5));
  expect(await tail()).toMatchObject({ state: 'PROGRESS', lines: ['== a via pi'] });
  expect((await tail()).lines).toEqual(['> read x.ts']);
  expect(await wait('run1', 0.5)).toMatchObject({ state: 'RUNNING', step: 'read x.ts' });
});

test('a model that times out is swept before the next one starts', async () => {
  const { start, wait, script, clock, supervisors } = studio();
  script('a', untilStopped);
  script('b', () => finished(`Sweeps: ${supervisors.swept.length}`));
  await start();
  await clock.advance(6200);
  expect((await wait('run1')).report).toMatch(/a via pi failed: timed out[^]*Sweeps: 1/);
});

test('the report of a run that timed out opens with that, once', async () => {
  const { start, wait, script, clock } = studio();
  script('a', untilStopped);
  await start({ model: 'a' });
  await clock.advance(6200);
  const { state, report } = await wait('run1');
  expect([state, report.match(/timed out/g).length]).toEqual(['FAILED', 1]);
  expect(report).toMatch(/^\[timed out: /);
});

test('cancel ends a run whose harness ignores it, and starts no other model', async () => {
  const { start, script, until, ports, harness, supervisors } = studio();
  script('a', never);
  await start();
  expect((await until(cancelRun(ports, 'run1'))).state).toBe('CANCELLED');
  expect([harness.tasks.length, supervisors.swept]).toEqual([1, ['run1']]);
});

test('cancel ends a run whose supervisor hangs', async () => {
  const { start, until, ports, supervisors } = studio();
  supervisors.supervise = never;
  await start();
  expect((await until(cancelRun(ports, 'run1'))).state).toBe('CANCELLED');
  expect(supervisors.swept).toEqual(['run1']);
});

test('a run whose supervisor has died is ended by whoever looks', async () => {
  const { supervisors, start, ports } = studio();
  supervisors.supervise = never;
  await start();
  supervisors.alive.clear();
  expect(await listRuns(ports, PROJECT)).toMatchObject([{ state: 'FAILED' }]);
  expect(supervisors.swept).toEqual(['run1']);
});

test.each([1, -1])('a step of the clock by %i day neither ends nor stalls a run, nor changes a wait', async (days) => {
  const { start, wait, script, sleep, clock } = studio();
  const now = clock.now.bind(clock);
  script('a', () => sleep(5000).then(() => finished('Awake.')));
  await start();
  clock.after(300, () => (clock.now = () => now() + days * 86_400_000));
  expect([(await wait('run1', 1)).state, now() % 60_000 >= 1000]).toEqual(['RUNNING', true]);
  expect([(await wait('run1')).state, (await wait('run1', 1)).state]).toEqual(['STALLED', 'STALLED']);
  await clock.advance(2000);
  expect((await wait('run1')).state).toBe('DONE');
});

test("a dead supervisor's last call is recorded once, as like the one before", async () => {
  const { start, script, clock, supervisors, ports, store } = studio();
  script('a', (host) => {
    const usage = { input: 1000, cacheRead: 0, cacheWrite: 0, output: 50, reasoning: 0 };
    const calling = { type: 'calling', calls: 1 };
    for (const event of [calling, { type: 'usage', usage }, calling]) host.emit(event);
    return never();
  });
  await start();
  await clock.advance(300);
  supervisors.alive.clear();
  await Promise.all([listRuns(ports), listRuns(ports)]);
  const { right: rows } = await store.recent({ since: 0 }, 10);
  expect(
    rows.map(({ outcome, isEstimated, usage }) => [outcome, isEstimated, usage.input, usage.output]).sort(),
  ).toEqual([
    ['answered', false, 1000, 50],
    ['orphaned', true, 1050, 50],
  ]);
  expect(await listRuns(ports)).toMatchObject([{ state: 'FAILED', pricedUsd: 0.00225 }]);
});

test('a run whose status cannot be saved is stopped', async () => {
  const { start, wait, script, runs, clock } = studio();
  script('a', (host) => ((runs.fault = 'disk full'), untilStopped(host).finally(() => (runs.fault = undefined))));
  await start();
  await clock.advance(500);
  expect(await wait('run1')).toMatchObject({ state: 'FAILED', report: expect.stringContaining('disk full') });
});

test("gc leaves a live run, a recent one and another project's alone", async () => {
  const { start, dispatch, script, ports, workTrees } = studio();
  script('b', untilStopped);
  workTrees.files.set('x.ts', '1');
  await dispatch({ worktree: true });
  await dispatch({ directory: '/other' });
  await start({ model: 'b', worktree: true });
  expect(await collectRuns(ports, PROJECT, 30)).toEqual({ runs: [], worktrees: ['/worktrees/run1'] });
  expect(await collectRuns(ports, PROJECT, 0)).toEqual({ runs: ['run1'], worktrees: [] });
  expect((await listRuns(ports)).map(({ id }) => id)).toEqual(['run3', 'run2']);
});
