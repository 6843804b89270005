import { expect, test } from '@jest/globals';
import { verifyRun } from '../../../src/app/dispatch/read-runs.js';
import { finished, studio } from './studio.js';

const firstLine = ({ report }) => report.split('\n')[0];

test('a read-only run without a shell is shown what is uncommitted, or else the last commit', async () => {
  const { dispatch, harness, workTrees } = studio();
  workTrees.gitOutput.set('show', '+committed');
  await dispatch({ permissionMode: 'plan' });
  workTrees.gitOutput.set('diff', `+uncommitted\n${'x'.repeat(50_000)}the end`);
  await dispatch({ permissionMode: 'plan' });
  await dispatch();
  expect(harness.tasks.map(({ prompt }) => prompt.match(/\+\w+|the end|cut off/g))).toEqual([
    ['+committed'],
    ['+uncommitted', 'cut off'],
    null,
  ]);
});

test('a tier runs its first candidate with a harness route, on the role, the instructions and the task', async () => {
  const { dispatch, harness, claude, workTrees } = studio();
  workTrees.files.set('CLAUDE.md', 'Use tabs.');
  const run = await dispatch();
  expect(run).toMatchObject({ state: 'DONE', model: 'a', unchanged: true });
  expect(run.report).toMatch(/\[no worktree change.*\nFrom p\/a\.\n— sonata run1: code on a via pi$/);
  expect(harness.tasks[0].prompt).toMatch(/^You do code work\.[^]*Use tabs\.[^]*Fix it\.$/);
  expect(claude.tasks).toEqual([]);
});

test.each([
  ['fails', () => ({ kind: 'failed', message: '401: bad key' }), '401: bad key'],
  ['reports nothing', () => finished(' \n'), 'it ended without a report'],
  ['throws', () => Promise.reject(new Error('broke')), 'broke'],
])('a candidate that %s gives way to the next', async (_, steps, cause) => {
  const { dispatch, script, harness } = studio();
  script('a', steps);
  const run = await dispatch();
  expect(run).toMatchObject({ state: 'DONE', model: 'b', attempts: [{ model: 'a', cause }] });
  expect(run.report).toContain(`[a via pi failed: ${cause}]`);
  expect(harness.tasks[1].prompt).not.toContain('half changed');
});

test('the next model and the report are told of a half changed tree', async () => {
  const { dispatch, script, harness, workTrees } = studio();
  workTrees.files.set('untouched.ts', '1').set('gone.ts', '1');
  script('a', () => workTrees.files.set('half.ts', '1').delete('gone.ts') && finished(''));
  const { report } = await dispatch();
  expect(harness.tasks[1].prompt).toMatch(/half changed.*: gone\.ts, half\.ts\./);
  expect(report).toContain('it left changes, and the next model was told: gone.ts, half.ts]');
});

test('a tree that cannot be watched is never called unchanged', async () => {
  const { dispatch, script, harness, workTrees } = studio();
  workTrees.isTooLarge = true;
  script('a', () => finished(''));
  expect(await dispatch()).toMatchObject({ unchanged: false, report: expect.stringContaining('[changes unknown') });
  expect(harness.tasks[1].prompt).toContain('half changed');
});

test('when all fail, the report names each cause and what is left in the tree', async () => {
  const { dispatch, script, workTrees } = studio();
  script('a', () => ({ kind: 'failed', message: 'down' }));
  script('b', (host) => {
    workTrees.files.set('x.ts', '1');
    host.emit({ type: 'message', text: 'Began on x.' });
    return { kind: 'failed', message: 'cut' };
  });
  const run = await dispatch();
  expect(run).toMatchObject({ state: 'FAILED', degraded: true });
  expect(run.report.split('\n').slice(0, -1)).toEqual([
    '[a via pi failed: down]',
    '[b via pi failed: cut]',
    '[left half changed: x.ts]',
    '[degraded: no report, only the last message]',
    'Began on x.',
  ]);
});

test.each([
  [{ modelId: 'p/a', level: 'high' }, '[effort xhigh not honoured: pi ran at high]'],
  [{ modelId: 'p/a' }, '[effort xhigh not honoured: pi has no such control for this model]'],
  [{ modelId: 'p/other', level: 'xhigh' }, '[model p/a not honoured: pi ran p/other]'],
])('what ran in place of what was asked for opens the report: %j', async (ran, line) => {
  const { dispatch, script, ports, until } = studio();
  script('a', (host) => host.emit({ type: 'running', ...ran }));
  const run = await dispatch({ model: 'a@xhigh' });
  expect([run.state, firstLine(run)]).toEqual(['DONE', line]);
  expect((await until(verifyRun(ports, run.id, 'a'))).id).toBe(ran.modelId === 'p/a' ? run.id : undefined);
});

test.each([
  [{ tier: 'code-simpel' }, 'Did you mean'],
  [{ tier: 'plan-simple' }, 'has no [tiers.plan]'],
  [{ tier: undefined }, '--tier <role>-<tier> or --model'],
  [{ model: 'nativ' }, 'Did you mean'],
  [{ model: 'a@hihg' }, 'not an effort level'],
  [{ task: ' \r\n' }, 'The task is empty'],
  [{ task: 'é'.repeat(600_000) }, 'limit of 1 MB'],
  [{ tier: 'review-simple', worktree: true }, 'read-only'],
])('bad request %# is refused, and leaves no run', async (request, message) => {
  const { dispatch, runs } = studio();
  expect((await dispatch(request)).message).toContain(message);
  expect(await runs.list()).toEqual([]);
});

test.each([
  [{ choice: 'simple', confidence: 1 }, 'simple', 'a'],
  [{ kind: 'unreachable' }, 'complex', 'b'],
])('an auto tier runs what the classifier says, given %j', async (reply, tier, model) => {
  const { dispatch, classifier, store } = studio({
    auto_route: { classifier: 'jev', base_url: 'http://localhost:8000' },
  });
  classifier.replies = [reply];
  expect(await dispatch({ tier: 'code-auto' })).toMatchObject({ state: 'DONE', tier, model });
  expect(classifier.asked[0]).toMatchObject({ role: 'code', task: 'Fix it.' });
  expect((await store.decisions({})).right).toMatchObject([{ agent: 'run1', tier }]);
});
