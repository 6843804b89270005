import { expect, test } from '@jest/globals';
import { chat } from '../support/replies.js';
import { configure } from '../support/routed.js';
import { answersJson, startGateway } from '../support/scripted-gateway.js';
import { sandbox } from '../support/use-sandbox.js';
import { delegate, lastSeenBy } from './claude-code/session.js';

test('an auto agent is classified once by its brief alone, and keeps its tier across a restart', async () => {
  const box = sandbox();
  const answer = {
    answers: { tier: { choice: 'simple', confidence: 0.83 } },
    usage: { input_tokens: 50, output_tokens: 1 },
  };
  const jev = await startGateway(answersJson(200, answer));
  box.defer(jev.close);
  const setup = await configure(box, undefined, `[auto_route]\nclassifier = "jev"\nbase_url = "${jev.url}"`);
  box.write('project/CLAUDE.md', 'Private notes.');
  await box.sonata(['sync']);
  await box.sonata(['route', 'on']);
  const readsAfterRestart = async (response) => {
    await box.sonata(['restart']);
    await chat.calls('Read', { file_path: box.path('project/CLAUDE.md') })(response);
  };
  setup.first.script(readsAfterRestart, chat.says('From the simple tier.'));

  await delegate({ box, ...setup }, 'code-auto');
  expect(lastSeenBy(setup.claude)).toContain('From the simple tier.');
  expect(jev.requests.map(({ body }) => body.state)).toEqual([{ role: 'code', task: 'Do it.' }]);
  expect(await box.sonata(['status'])).toMatch(/Auto-routed\n.*code-auto +simple +confidence 0\.83/);
  expect(await box.sonata(['usage', '--by', 'route'])).toMatch(/^auto +2 .*1 decision, 51 tokens, \$0\.00/ms);
});
