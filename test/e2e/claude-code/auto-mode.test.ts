import { expect, test } from '@jest/globals';
import { anthropic, chat } from '../../support/replies.js';
import { answersJson, refuses, streams } from '../../support/scripted-gateway.js';
import { lastSeenBy, notices, prepared, task } from './session.js';

const COMMAND = `node -e "require('fs').writeFileSync('made.txt', '')"`;

const grades = (severity) =>
  answersJson(200, {
    id: 'msg_verdict',
    type: 'message',
    role: 'assistant',
    content: [{ type: 'text', text: `<severity>${severity}</severity>` }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  });

/** A foreign subagent runs a command in auto mode. The client's classifier gets `verdict` for that command alone. */
async function runCommand(verdict) {
  const { box, claude, first } = await prepared([]);
  // As the user's own, so that the test does not depend on the date.
  box.write('.claude/settings.json', '{"env":{"CLAUDE_CODE_AUTO_MODE_SERVER":"0"}}');
  await box.sonata(['route', 'on', '--global']);
  const turns = [anthropic.calls('Agent', task('code-simple'))];
  claude.script((response, { body }) => {
    if (body.stream) return (turns.shift() ?? anthropic.says('Done.'))(response);
    return (first.requests.length === 1 ? verdict : grades(0))(response);
  });
  first.script(chat.calls('Bash', { command: COMMAND }), chat.calls('SubagentHandback', { message: 'My report.' }));
  const run = await box.claude('Delegate.', { anthropicUrl: claude.url, args: ['--permission-mode', 'auto'] });
  return { run, claude, first, hasRun: box.exists('project/made.txt') };
}

test("a command that the client's classifier passes runs, and the report reaches Claude", async () => {
  const { claude, first, hasRun } = await runCommand(grades(0));
  expect(hasRun).toBe(true);
  expect(claude.requests.some(({ body }) => !body.stream && JSON.stringify(body).includes('made.txt'))).toBe(true);
  expect(first.requests[0].body.messages[0].content).toContain('SubagentHandback');
  expect(lastSeenBy(claude)).toContain('My report.');
});

test('a command that it blocks does not run', async () => {
  const { run, hasRun } = await runCommand(grades(100));
  expect(hasRun).toBe(false);
  expect(notices(run)).not.toContain('want of a safety verdict');
});

test('without a verdict the command stays refused, and the user is told why', async () => {
  const { run, hasRun } = await runCommand(refuses(400, 'no classifier here'));
  expect(hasRun).toBe(false);
  expect(notices(run)).toContain('refused a Bash call by code-simple for want of a safety verdict');
});

/** Claude starts the agent in a reply that carries Anthropic's verdict on that call. */
const startsAgentWithVerdict = streams(
  { type: 'message_start', message: { id: 'msg_1', role: 'assistant', content: [], usage: { input_tokens: 1 } } },
  {
    type: 'content_block_start',
    index: 0,
    content_block: { type: 'tool_use', id: 'toolu_1', name: 'Agent', input: {} },
  },
  {
    type: 'content_block_delta',
    index: 0,
    delta: { type: 'input_json_delta', partial_json: JSON.stringify(task('code-simple')) },
  },
  { type: 'content_block_stop', index: 0 },
  {
    type: 'message_delta',
    usage: { output_tokens: 1 },
    delta: {
      stop_reason: 'tool_use',
      safeguard_results: [
        {
          type: 'dangerous_tool_use',
          status: { type: 'available', tool_uses: { toolu_1: { type: 'evaluated', outcome: 'not_flagged' } } },
        },
      ],
    },
  },
  { type: 'message_stop' },
);

test('a user who chose verdicts from the server keeps that, and is told why a foreign command is refused', async () => {
  const { box, claude, first } = await prepared([]);
  box.write('.claude/settings.json', '{"env":{"CLAUDE_CODE_AUTO_MODE_SERVER":"1"}}');
  await box.sonata(['route', 'on']);
  claude.script(startsAgentWithVerdict, anthropic.says('Done.'));
  first.script(chat.calls('Bash', { command: COMMAND }), chat.says('Refused.'));
  const run = await box.claude('Delegate.', { anthropicUrl: claude.url, args: ['--permission-mode', 'auto'] });
  expect(box.exists('project/made.txt')).toBe(false);
  expect(notices(run)).toContain('you have named no judge');
});
