import { expect, test } from '@jest/globals';
import { left, right } from 'fp-ts/lib/Either.js';
import { answerApproval } from '../../../src/app/dispatch/answer-approval.js';
import { cancelRun } from '../../../src/app/dispatch/cancel-run.js';
import { cancelRunOrGroup, waitForRunOrGroup } from '../../../src/app/dispatch/groups.js';
import { startGroup } from '../../../src/app/dispatch/start-run.js';
import { FakeChecks } from '../../fakes/checks.js';
import { FakeOutcomes } from '../../fakes/outcomes.js';
import { call, CONFIG, finished, PROJECT, studio, untilStopped } from './studio.js';

const tiers = { code: { simple: ['a'], complex: ['a', 'b'] } };
const check = 'npm test';

/** Only b's work passes. */
function checking(config = {}) {
  const setup = studio({ tiers, ...config });
  const [checks, outcomes, events] = [new FakeChecks(), new FakeOutcomes(), []];
  const restore = async () => (events.push('restore'), right({ paths: ['x'], folder: '/kept', branches: [] }));
  const saved = { folder: '/saved', leftAlone: [], covers: (path) => path === PROJECT, release: async () => true };
  const savedTrees = { save: async () => right({ ...saved, restore }) };
  Object.assign(setup.ports, { checks, outcomes, savedTrees, dependencies: { copyInto: async () => {} } });
  for (const key of ['a', 'b'])
    setup.script(key, async (host) => (events.push(key), host.emit(call(1000)), finished('Done.')));
  checks.answer = () => events.at(-1) === 'b';
  const answer = (id, isApproved) => setup.until(answerApproval(setup.ports, { id, isApproved, env: {} }));
  return { ...setup, checks, outcomes, savedTrees, events, answer };
}

test('a candidate gets two goes, then the next tier a clean tree, and each an outcome with its own cost', async () => {
  const { dispatch, events, outcomes } = checking();
  const run = await dispatch({ check });
  expect(run).toMatchObject({ state: 'DONE', model: 'b', tier: 'complex', check: { command: check, passed: true } });
  expect(events).toEqual(['a', 'a', 'restore', 'b']);
  expect([...outcomes.records.values()]).toMatchObject([
    { model: 'a', tier: 'simple', hasPassed: false, cost: { unpricedTokens: 0 } },
    { model: 'b', tier: 'complex', hasPassed: true, cost: { priced: 0, unpricedTokens: 1000 } },
  ]);
});

test('only the candidate whose harness said nothing of its usage has an unknown cost', async () => {
  const { dispatch, script, events, outcomes } = checking();
  script('a', async () => (events.push('a'), finished('Done.')));
  await dispatch({ check });
  expect([...outcomes.records.values()].map(({ isCostUnknown }) => isCostUnknown)).toEqual([true, false]);
});

test('a named model does not escalate, and its work stays', async () => {
  const { dispatch, events } = checking();
  const run = await dispatch({ check, model: 'a' });
  expect(run).toMatchObject({ state: 'FAILED', check: { passed: false } });
  expect(run.report).toMatch(/The tree holds the work of a[^]*\| 1 test failed/);
  expect(events).toEqual(['a', 'a']);
});

test('an outage is no outcome, and puts nothing back', async () => {
  const { dispatch, script, events, outcomes } = checking();
  script('a', async () => ({ kind: 'failed', message: '503' }));
  expect((await dispatch({ check })).state).toBe('DONE');
  expect(events).toEqual(['b']);
  expect([...outcomes.records.values()]).toMatchObject([{ model: 'b' }]);
});

test('a failed check stands when the second go ends in an outage', async () => {
  const { dispatch, script, events, outcomes } = checking();
  script('a', async () => (events.push('a') === 1 ? finished('Done.') : { kind: 'failed', message: '503' }));
  await dispatch({ check });
  expect([...outcomes.records.values()]).toMatchObject([
    { model: 'a', hasPassed: false },
    { model: 'b', hasPassed: true },
  ]);
});

test('a tree that cannot be saved, and a check that is not found, spend no more', async () => {
  const { dispatch, savedTrees, checks, events, outcomes } = checking();
  checks.answer = () => ({ state: 'failed', exitCode: 127 });
  expect((await dispatch({ check })).report).toContain('command was not found');
  savedTrees.save = async () => left({ message: 'no room' });
  expect((await dispatch({ check })).report).toMatch(/nothing was started.*no room/);
  expect([events, outcomes.records.size]).toEqual([['a'], 0]);
});

test('in a session each run of the check waits for an approval', async () => {
  const { dispatch, wait, answer, checks } = checking();
  const { id, approval } = await dispatch({ check, env: { CLAUDECODE: '1' }, permissionMode: 'bypassPermissions' });
  expect([approval.text.split('\n')[0], checks.ran.length]).toEqual([check, 0]);
  await answer(id, true);
  expect((await wait(id)).approval.number).toBe(2);
  await answer(id, false);
  expect(await wait(id)).toMatchObject({ state: 'FAILED', report: expect.stringContaining('declined') });
  expect(checks.ran).toHaveLength(1);
});

test('a read-only run gets no check', async () => {
  const { start } = checking();
  expect((await start({ check, permissionMode: 'plan' })).message).toContain('read-only');
});

test('a run that a run starts does not escalate to its caller’s tier', async () => {
  const { start, dispatch, script, events } = checking();
  script('b', untilStopped);
  const parent = await start({ model: 'b', permissionMode: 'bypassPermissions' });
  expect(await dispatch({ check, env: { SONATA_RUN: parent.id } })).toMatchObject({ state: 'FAILED', model: 'a' });
  expect(events).toEqual(['a', 'a']);
});

test('a subagent’s run stays in its tier', async () => {
  const { dispatch, runs, ports, events } = checking();
  const permissionMode = 'bypassPermissions';
  ports.sessions = { find: async () => ({ directory: PROJECT, permissionMode }) };
  runs.announcedIn = async () => [{ at: ports.clock.now(), command: 'Fix it.', agent: 'agent1', permissionMode }];
  expect((await dispatch({ check, env: { CLAUDECODE: '1' } })).state).toBe('FAILED');
  expect(events).toEqual(['a', 'a']);
});

test('a cap that stops the escalation leaves the work in place', async () => {
  const models = { ...CONFIG.models, b: { ...CONFIG.models.a, id: 'p/b' } };
  const { dispatch, events } = checking({ models, budget: { daily_usd: 0.0015 } });
  const { state, report } = await dispatch({ check });
  expect([state, events]).toEqual(['FAILED', ['a', 'a']]);
  expect(report).toMatch(/The tree holds the work of a[^]*b via pi failed: .*daily_usd/);
});

test('the tree is not put back over the work of another run', async () => {
  const { start, dispatch, script, events } = checking();
  script('b', untilStopped);
  const other = await start({ model: 'b' });
  const { state, report } = await dispatch({ check });
  expect([state, events]).toEqual(['FAILED', ['a', 'a']]);
  expect(report).toContain(`would undo the work of run ${other.id}`);
});

test('a long check is no stall, and cancel ends it', async () => {
  const { start, wait, checks, until, ports } = checking();
  checks.run = async (_check, signal) => (await untilStopped({ signal }), { state: 'cancelled', output: '' });
  const { id } = await start({ check });
  expect(await wait(id, 5)).toMatchObject({ state: 'RUNNING', step: 'check: npm test' });
  expect((await until(cancelRun(ports, id))).state).toBe('CANCELLED');
});

test('a group starts whole or not at all, pauses for its checks, and is cancelled as one', async () => {
  const { until, ports, runs } = checking();
  const request = { directory: PROJECT, task: 'Fix it.', check, env: { CLAUDECODE: '1' } };
  expect((await until(startGroup(ports, request, ['a', 'typo']))).message).toContain('"typo"');
  expect(await runs.list()).toEqual([]);
  const { id } = await until(startGroup(ports, request, ['a', 'b']));
  expect((await until(waitForRunOrGroup(ports, id))).state).toBe('PAUSED');
  const { runs: members } = await until(cancelRunOrGroup(ports, id));
  expect(members.map(({ state }) => state)).toEqual(['CANCELLED', 'CANCELLED']);
});
