import { expect, test } from '@jest/globals';
import { answerApproval } from '../../../src/app/dispatch/answer-approval.js';
import { cancelRun } from '../../../src/app/dispatch/cancel-run.js';
import { listRuns } from '../../../src/app/dispatch/read-runs.js';
import { finished, studio } from './studio.js';

function asking(...commands) {
  const setup = studio();
  setup.script('a', async (host) => {
    const answers = await Promise.all(commands.map((text) => host.approve({ kind: 'command', text })));
    return finished(`Answers: ${answers}`);
  });
  const answer = (isApproved, extra = {}) =>
    setup.until(answerApproval(setup.ports, { id: 'run1', isApproved, env: {}, ...extra }));
  return { ...setup, answer };
}

test('approvals queue, and each is shown until it is answered and never again', async () => {
  const { dispatch, wait, answer } = asking('make', 'rm -rf  x');
  expect(await dispatch()).toMatchObject({ state: 'PAUSED', approval: { number: 1, text: 'make' }, queued: 1 });
  await answer(true);
  expect(await wait('run1')).toMatchObject({ state: 'PAUSED', approval: { number: 2, text: 'rm -rf  x' }, queued: 0 });
  await answer(false, { number: 2 });
  expect((await wait('run1')).report).toContain('Answers: true,false');
});

test('an answer lands only on an approval that was shown, and a listing shows none', async () => {
  const { start, wait, answer, ports, clock } = asking('make', 'rm -rf x');
  await start();
  await clock.advance(500);
  await listRuns(ports);
  expect((await answer(true)).message).toContain('must be shown');
  await wait('run1');
  expect((await answer(true, { number: 2 })).message).toContain('must be shown');
  await answer(true);
  expect((await answer(true)).message).toContain('answered already');
  await wait('run1');
  expect((await answer(true, { number: 1 })).message).toContain('answered already');
  expect((await wait('run1')).approval.number).toBe(2);
});

test('of two answers at once, one counts', async () => {
  const { dispatch, wait, answer } = asking('make');
  await dispatch();
  const taken = (await Promise.all([answer(false), answer(true)])).filter(({ answered }) => answered);
  expect(taken).toHaveLength(1);
  expect((await wait('run1')).report).toContain(`Answers: ${taken[0].isApproved}`);
});

test('nothing inside a run can approve', async () => {
  const { dispatch, answer, harness } = asking('make');
  await dispatch();
  expect((await answer(true, { env: harness.tasks[0].env })).message).toContain("user's decision");
});

test('time spent paused is no stall', async () => {
  const { dispatch, wait, answer, clock } = asking('make');
  await dispatch();
  await clock.advance(3000);
  expect((await wait('run1', 0)).state).toBe('PAUSED');
  expect((await answer(true)).state).toBe('RUNNING');
  expect((await wait('run1')).state).toBe('DONE');
});

test('a cancel withdraws an approval', async () => {
  const { dispatch, answer, until, ports } = asking('make');
  await dispatch();
  expect((await until(cancelRun(ports, 'run1'))).state).toBe('CANCELLED');
  expect((await answer(true)).message).toContain('not waiting');
});

test('a run that times out unanswered tries no other model', async () => {
  const { dispatch, wait, clock, harness } = asking('make');
  await dispatch();
  await clock.advance(6500);
  expect(await wait('run1')).toMatchObject({
    state: 'FAILED',
    report: expect.stringMatching(/^\[timed out: .*unanswered/),
  });
  expect(harness.tasks).toHaveLength(1);
});

test('the next model is told what the user declined', async () => {
  const { dispatch, wait, answer, script, harness } = asking();
  script('a', (host) => host.approve({ kind: 'command', text: 'git push' }).then(() => finished('')));
  await dispatch();
  await answer(false);
  await wait('run1');
  expect(harness.tasks[1].prompt).toMatch(/The user declined.*\n\ngit push/);
});
