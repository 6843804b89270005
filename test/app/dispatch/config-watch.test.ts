import { expect, test } from '@jest/globals';
import { answerApproval } from '../../../src/app/dispatch/answer-approval.js';
import { cancelRun } from '../../../src/app/dispatch/cancel-run.js';
import { finished, studio, untilStopped } from './studio.js';

/** A run whose harness does `work`, in a project whose config reads `old`. */
async function watched(work) {
  const setup = studio();
  const { files } = setup.workTrees;
  const change = (text = 'new') => files.set('sonata.toml', text);
  change('old');
  setup.script('a', async (host) => {
    const tool = (text) => host.emit({ type: 'step', text });
    return (await work({ ...setup, host, tool, change })) ?? finished('Done.');
  });
  const run = await setup.dispatch({ permissionMode: 'bypassPermissions' });
  async function answer(isApproved) {
    await setup.until(answerApproval(setup.ports, { id: run.id, isApproved, env: {} }));
    return setup.wait(run.id);
  }
  return { ...setup, run, answer, change, config: () => files.get('sonata.toml') };
}

test.each([
  ['a call that names it', 'write sonata.toml', 'old'],
  ['any other call', 'make', 'new'],
])('a change during %s waits for the user', async (_, step, meanwhile) => {
  for (const isApproved of [true, false]) {
    const { run, answer, config } = await watched(({ tool, change }) => void (tool(step), change()));
    expect([run.state, run.approval.text, config()]).toEqual([
      'PAUSED',
      expect.stringContaining('-old\n+new'),
      meanwhile,
    ]);
    const { state, report } = await answer(isApproved);
    expect([state, config(), report.includes('kept in /runs/run1/new')]).toEqual([
      'DONE',
      isApproved ? 'new' : 'old',
      !isApproved,
    ]);
  }
});

test("a person's edit while the model thinks stands, unasked", async () => {
  const { run, config } = await watched(async ({ host, tool, change, sleep }) => {
    tool('make');
    host.emit({ type: 'calling', calls: 1 });
    await sleep(100);
    change();
    await sleep(600);
    tool('make');
  });
  expect([run.state, config()]).toEqual(['DONE', 'new']);
});

test("a person's edit in place of one that they decline stands, unasked", async () => {
  const { answer, change, config } = await watched(async ({ host, tool }) => {
    tool('write sonata.toml');
    await host.approve({ kind: 'edit', text: 'sonata.toml', changesConfig: true });
  });
  change('mine');
  expect([(await answer(false)).state, config()]).toEqual(['DONE', 'mine']);
});

test('an approval of some other call does not cover a change', async () => {
  const { answer } = await watched(async ({ host, tool, change }) => {
    tool('make');
    await host.approve({ kind: 'command', text: 'make' });
    change();
  });
  expect(await answer(true)).toMatchObject({ state: 'PAUSED', approval: { number: 2 } });
});

test("a cancel leaves a change that may be a person's, and names the earlier text", async () => {
  const { until, ports, config } = await watched(
    ({ host, tool, change }) => (tool('make'), change(), untilStopped(host)),
  );
  const { report } = await until(cancelRun(ports, 'run1'));
  expect([report, config()]).toEqual([expect.stringMatching(/config changed: .* kept in \/runs\/run1\/old/), 'new']);
});

test('declining two changes in a row gives back the first text', async () => {
  const { answer, change, clock, config } = await watched(
    ({ host, tool, change }) => (tool('make'), change(), untilStopped(host)),
  );
  change('newer');
  await clock.advance(500);
  await answer(false);
  await answer(false);
  expect(config()).toBe('old');
});
