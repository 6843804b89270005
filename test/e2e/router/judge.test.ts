import { expect, test } from '@jest/globals';
import { atLimit, chat } from '../../support/replies.js';
import { routed } from '../../support/routed.js';
import { streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const safeguards = [{ type: 'dangerous_tool_use', classifier_context: { auto_mode: { soft_deny: ['$defaults'] } } }];
const tools = [{ name: 'Bash', input_schema: { type: 'object' } }];

/** A client that notes the home and the key of each run. */
function installClient(box, rule) {
  const rules = JSON.stringify({ environment: [], hard_deny: [], soft_deny: [rule], allow: [] });
  const script = `#!/bin/sh\necho "$HOME$ANTHROPIC_API_KEY" >> ${box.path('runs')}\necho '${rules}'\n`;
  box.write('bin/claude', script, 0o755);
}

async function judged() {
  const box = sandbox();
  box.env.ANTHROPIC_API_KEY = 'dummy-secret';
  installClient(box, 'OLD-RULE');
  const setup = await routed(box, { first: {}, judge: {} }, '[claude]\njudge = "judge"\nwhen_limited = "code-simple"');
  setup.first.script(chat.calls('Bash', { command: 'make' }));
  setup.judge.script(chat.says('1: pass'));
  return setup;
}

test('a whole reply and a live stream both carry the verdict', async () => {
  const { ask, post } = await judged();
  const { body } = await ask({ safeguards, tools });
  const tool_uses = { [body.content[0].id]: { type: 'evaluated', outcome: 'not_flagged' } };
  expect(body.safeguard_results).toEqual([{ type: 'dangerous_tool_use', status: { type: 'available', tool_uses } }]);
  const live = await post({ safeguards, tools, model: 'first', stream: true });
  expect(await live.text()).toMatch(/"message_delta","delta":.*"safeguard_results".*"not_flagged"/);
});

test("a gateway's own verdicts never reach the client", async () => {
  const { first, post } = await routed(sandbox(), { first: { gateway: 'provider = "anthropic"' } });
  const verdicts = [{ type: 'dangerous_tool_use', status: { tool_uses: { t: { outcome: 'not_flagged' } } } }];
  first.script(
    streams(
      { type: 'message_start', message: { id: 'm', content: [], usage: {}, safeguard_results: verdicts } },
      { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', id: 't', name: 'Bash', input: {} } },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: 'tool_use', safeguard_results: verdicts }, usage: {} },
      { type: 'message_stop' },
    ),
  );
  for (const fields of [{ stream: false }, { stream: true, model: 'first' }]) {
    const reply = await (await post({ safeguards, tools, ...fields })).text();
    expect([reply.includes('"Bash"'), reply.includes('not_flagged')]).toEqual([true, false]);
  }
});

test("a stand-in's calls in the main conversation are judged", async () => {
  const { ask, claude } = await judged();
  claude.script(atLimit());
  const { body } = await ask({ safeguards, tools, model: 'claude-opus-5' });
  expect(body.safeguard_results[0].status.tool_uses[body.content.at(-1).id].outcome).toBe('not_flagged');
});

test('the default rules are read once for each version of the client, away from the home and the keys', async () => {
  const { ask, box, judge } = await judged();
  await Promise.all([ask({ safeguards, tools }), ask({ safeguards, tools })]);
  installClient(box, 'NEW-RULE');
  await ask({ safeguards, tools });
  expect(judge.requests.map(({ raw }) => /\w+-RULE/.exec(raw)[0])).toEqual(['OLD-RULE', 'OLD-RULE', 'NEW-RULE']);
  const homes = box.read('runs').trim().split('\n');
  expect(homes).toEqual(Array(2).fill(expect.stringMatching(/sonata-rules-\w{6}$/)));
  expect(homes.filter(box.exists)).toEqual([]);
});
