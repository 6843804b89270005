import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { anthropic, chat } from '../../support/replies.js';
import { answersJson } from '../../support/scripted-gateway.js';
import { prepared, task } from './session.js';

const PASSES = answersJson(200, {
  ...{ id: 'msg_verdict', type: 'message', role: 'assistant', stop_reason: 'end_turn' },
  content: [{ type: 'text', text: '<severity>0</severity>' }],
  usage: { input_tokens: 1, output_tokens: 1 },
});

test("the client's main thread, its own agents and its classifier are each counted once", async () => {
  const { box, claude, first } = await prepared();
  const turns = ['code-simple', 'general-purpose'].map((agent) => anthropic.calls('Agent', task(agent)));
  const report = ['SubagentHandback', { message: 'My report.' }];
  const kindOf = ({ body, headers }) => {
    if (!body.stream) return 'safety';
    return headers['x-claude-code-agent-id'] ? 'subagent' : 'main';
  };
  const own = [anthropic.calls(...report)];
  claude.script((response, request) => {
    const next = { safety: [PASSES], subagent: own, main: turns }[kindOf(request)].shift();
    return (next ?? anthropic.says('Done.'))(response);
  });
  first.script(chat.calls(...report), chat.says('Done.'));
  await box.claude('Delegate.', { anthropicUrl: claude.url, args: ['--permission-mode', 'auto'] });

  const kinds = claude.requests.filter(({ url }) => url.startsWith('/v1/messages?')).map(kindOf);
  const { byKind } = await eventually(async () => {
    const usage = await box.json(['usage', '--project']);
    return usage.claude?.total.requests >= kinds.length && usage.claude;
  });
  for (const kind of ['main', 'subagent', 'safety']) {
    expect(kinds).toContain(kind);
    expect(byKind[kind].requests).toBe(kinds.filter((each) => each === kind).length);
  }
});
