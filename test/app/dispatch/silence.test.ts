import { expect, test } from '@jest/globals';
import { finished, studio } from './studio.js';

const PATIENT = { run: { stall_timeout_seconds: 900, run_timeout_seconds: 900, dispatch_window_seconds: 900 } };
const TERMINAL = { usage: 'unobserved', mayWorkUnseen: true };
const STEP = { type: 'step', text: 'read a.ts' };

/** `run` has candidate a do its steps, each a silence in seconds, an event or a function, and then report. */
function silentStudio(traits = {}) {
  const world = studio(PATIENT);
  Object.assign(world.harness, traits);
  async function run(steps, request = {}) {
    world.harness.tasks.length = 0;
    world.script('a', async (host) => {
      const stopped = new Promise((resolve) => host.signal.addEventListener('abort', resolve));
      for (const step of steps) {
        if (typeof step === 'number') await Promise.race([world.sleep(step * 1000), stopped]);
        else if (typeof step === 'function') step();
        else host.emit(step);
        if (host.signal.aborted) return { kind: 'cancelled' };
      }
      return finished('Done.');
    });
    const { state, report } = await world.dispatch(request);
    const gaveWayAfter = Number(/no sign of a reply for (\d+) s/.exec(report)?.[1]) || undefined;
    return { state, report, gaveWayAfter, tried: world.harness.tasks.map(({ modelId }) => modelId.at(-1)).join('') };
  }
  return { ...world, run };
}

async function withQuickRecord(traits) {
  const world = silentStudio(traits);
  await world.run([2, STEP]);
  return world;
}

test('a candidate with no record may think for ten minutes, and then gives way and is cooled', async () => {
  expect(await silentStudio().run([590, STEP])).toMatchObject({ state: 'DONE', tried: 'a' });
  const { run } = silentStudio();
  const first = await run([610, STEP]);
  expect(first).toMatchObject({ state: 'DONE', tried: 'ab', gaveWayAfter: 600 });
  expect(first.report).not.toContain('passed over');
  expect((await run([1, STEP])).tried).toBe('b');
});

test.each([
  ['a quick record', {}, [2, STEP], 45],
  ['a slower record', {}, [20.5, STEP], 60],
  ['a terminal harness that printed as it worked', TERMINAL, [2, STEP, 6], 45],
  ['a terminal harness that printed only at its end', TERMINAL, [2, STEP], undefined],
])('the patience after %s', async (_, traits, earlier, gaveWayAfter) => {
  const { run } = silentStudio(traits);
  await run(earlier);
  expect(await run([95])).toMatchObject({ state: 'DONE', gaveWayAfter });
});

test.each([
  ['its thoughts stream', [40, { type: 'activity' }, 40], {}],
  ['its model has answered', [STEP, 95], {}],
  ['no other candidate is left', [95], { model: 'a' }],
])('a candidate is waited for when %s', async (_, steps, request) => {
  const { run } = await withQuickRecord();
  expect(await run(steps, request)).toMatchObject({ state: 'DONE', tried: 'a' });
});

test('a declared harness that has changed a file in silence is waited for', async () => {
  const { run, workTrees } = await withQuickRecord({ usage: 'unobserved' });
  const edit = () => (workTrees.snapshot = async () => new Map([['a.ts', 'edited']]));
  expect(await run([edit, 95])).toMatchObject({ state: 'DONE', tried: 'a' });
});

test('one that gave way is waited for once the others have failed', async () => {
  const { run, script } = await withQuickRecord();
  script('b', () => ({ kind: 'failed', message: 'connection refused' }));
  expect(await run([200])).toMatchObject({ state: 'DONE', tried: 'aba' });
});
