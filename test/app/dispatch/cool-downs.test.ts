import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { CONFIG, finished, studio } from './studio.js';

const MINUTE = 60_000;
const PATIENT = { run: { stall_timeout_seconds: 600, run_timeout_seconds: 900, dispatch_window_seconds: 900 } };
const down = () => ({ kind: 'failed', message: 'connection refused' });
const tried = ({ harness }) => harness.tasks.map(({ modelId }) => modelId.slice(2)).join('');

test('a candidate that could not be reached is passed over by the next run, which says why', async () => {
  const world = studio();
  world.script('a', down);
  await world.dispatch();
  const started = await world.start();
  const run = await world.wait(started.id);
  expect([started.model, run.state, tried(world)]).toEqual(['b', 'DONE', 'abb']);
  expect(run.report).toMatch(/\[a via pi passed over: cooling for .* since a run failed: connection refused]/);
});

test('its cool-down doubles while it stays down, and starts afresh once it has answered', async () => {
  const world = studio();
  const after = async (minutes, steps) => {
    world.script('a', steps);
    world.harness.tasks.length = 0;
    await world.clock.advance(minutes * MINUTE);
    await world.dispatch();
    return tried(world);
  };
  const runs = [];
  for (const minutes of [0, 2.1, 3, 1.1, 7]) runs.push(await after(minutes, down));
  runs.push(await after(1.1, () => finished('Done.')), await after(0, down), await after(2.1, down));
  expect(runs).toEqual(['ab', 'ab', 'b', 'ab', 'b', 'a', 'ab', 'ab']);
});

test('one that failed at its task, after its model had answered, is not cooled', async () => {
  const world = studio();
  world.script('a', (host) => {
    host.emit({ type: 'step', text: 'read a.ts' });
    return { kind: 'failed', message: 'too long' };
  });
  await world.dispatch();
  await world.dispatch();
  expect(tried(world)).toBe('abab');
});

test('a cooling candidate is the last resort', async () => {
  const world = studio();
  world.script('a', down);
  await world.dispatch();
  world.script('a', () => finished('Back.'));
  world.script('b', down);
  const run = await world.dispatch();
  expect([run.state, tried(world)]).toEqual(['DONE', 'abba']);
  expect(run.report).not.toContain('passed over');
});

test.each([
  ['an outage of its gateway', 'unreachable', 'p/a', 'b'],
  ["the router's own key", 'bad-key', 'p/a', 'a'],
  ['a gateway that its harness does not use', 'unreachable', 'other/a', 'a'],
])('a cool-down in the router for %s', async (_, kind, id, model) => {
  const world = studio({
    native: { gateways: { ...CONFIG.native.gateways, other: { base_url: 'https://other.example/v1' } } },
    models: { ...CONFIG.models, a: { gateway: 'acme', id: 'a', harness: 'pi', harness_id: id } },
  });
  const cooling = [{ gateway: 'acme', modelId: 'a', until: world.clock.now() + MINUTE, kind, message: 'no route' }];
  Object.assign(world.routerProcess, { find: async () => ({ pid: 1 }), activity: async () => right({ cooling }) });
  const run = await world.dispatch();
  expect([run.model, run.report.includes('passed over: cooling in the router')]).toEqual([model, model === 'b']);
});

/** Retries every three seconds, and then thinks for two minutes. */
const retries =
  ({ sleep }, times, before = []) =>
  async (host) => {
    for (const event of before) host.emit(event);
    for (let left = times; left > 0; left--) {
      host.emit({ type: 'step', text: 'retrying after 503', isRetry: true });
      if (left > 1) await sleep(3000);
      if (host.signal.aborted) return { kind: 'cancelled' };
    }
    await sleep(120_000);
    return finished('Got through.');
  };

test('a harness that only retries gives way within seconds, and is cooled', async () => {
  const world = studio(PATIENT);
  world.script('a', retries(world, 60));
  const began = world.clock.now();
  expect((await world.dispatch()).report).toContain(
    '[a via pi failed: it only retried for over 10 s: retrying after 503]',
  );
  expect(world.clock.now() - began).toBeLessThan(20_000);
  await world.dispatch();
  expect(tried(world)).toBe('abb');
});

test.each([
  ['a retry gets through', 3, [], {}],
  ['it has work to lose', 15, [{ type: 'step', text: 'edit a.ts' }], {}],
  ['no other candidate is left', 60, [], { model: 'a' }],
])('a harness is left to retry when %s', async (_, times, before, request) => {
  const world = studio(PATIENT);
  world.script('a', retries(world, times, before));
  expect(await world.dispatch(request)).toMatchObject({ state: 'DONE', model: 'a' });
});
