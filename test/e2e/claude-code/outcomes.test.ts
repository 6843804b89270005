import { expect, test } from '@jest/globals';
import { createStore } from '../../../src/adapters/store/sql-store.js';
import { eventually } from '../../support/eventually.js';
import { anthropic, chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { refuses } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const PRICED = { model: 'price = { input = 1, output = 1 }' };
const starts = (subagent_type) =>
  anthropic.calls('Agent', { subagent_type, description: 'Do it', prompt: 'The task.' });

async function machine(...agents) {
  const box = sandbox();
  const models = { first: PRICED, second: PRICED, critic: PRICED };
  const world = await configure(box, models, '[tiers.review]\nsimple = ["critic"]\ncomplex = ["critic"]');
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  world.claude.script(...agents.map(starts), anthropic.says('Done.'));
  world.critic.script(chat.says('REQUEST CHANGES\nIt does nothing.'));
  const store = createStore({ state: box.state });
  box.defer(() => store.close());
  return {
    ...world,
    box,
    run: () => box.claude('Delegate.', { anthropicUrl: world.claude.url, args: ['--permission-mode', 'acceptEdits'] }),
    outcomes: () =>
      eventually(async () => ((await store.outcomes.list({})).right[0] ? store.outcomes.list({}) : false)),
  };
}

test("a review's verdict goes to the author, and shows in the agents' figures", async () => {
  const { box, run, first, outcomes } = await machine('code-simple', 'review');
  first.script(chat.says('It is done.'));
  await run();
  const { right: recorded } = await outcomes();
  expect(recorded).toMatchObject([{ source: 'review', role: 'code', model: 'first', hasPassed: false }]);
  expect(recorded[0].cost.priced).toBeGreaterThan(0);
  expect(await box.sonata(['agents', '--list'])).toContain('passed 0% of 1 task (1 by review)');
});

test('so does that of a dispatched review', async () => {
  const { box, first, outcomes } = await machine();
  first.script(chat.says('It is done.'));
  await box.sonata(['dispatch', '--tier', 'code-simple', 'Make it.']);
  await box.sonata(['dispatch', '--tier', 'review', 'Review it.']);
  expect((await outcomes()).right).toMatchObject([{ source: 'review', model: 'first', hasPassed: false }]);
});

test('the parent is told each model that did the work, once', async () => {
  const { run, claude, first, second } = await machine('code-simple');
  first.script(chat.calls('Bash', { command: 'echo hello' }), refuses(401, 'no longer'));
  second.script(chat.says('It is done.'));
  await run();
  expect(
    claude.requests
      .at(-1)
      .raw.toString()
      .match(/\[sonata] Work done by [^.]*/g),
  ).toEqual(['[sonata] Work done by first (first/first-model), then second (second/second-model)']);
});

test('a verdict on work that Claude has edited goes to nobody', async () => {
  const { box, run, claude, first, critic, outcomes } = await machine();
  const edits = anthropic.calls('Write', { file_path: 'own.txt', content: 'By Claude.' });
  const steps = [starts('code-simple'), edits, starts('review'), starts('code-simple'), starts('review')];
  claude.script(...steps, anthropic.says('Done.'));
  first.script(chat.says('It is done.'));
  critic.script(chat.says('REQUEST CHANGES'), chat.says('I have read it.\n\n**Verdict:** ✅ APPROVE'));
  await run();
  expect(box.read('project/own.txt')).toBe('By Claude.');
  expect((await outcomes()).right).toMatchObject([{ model: 'first', hasPassed: true }]);
});
