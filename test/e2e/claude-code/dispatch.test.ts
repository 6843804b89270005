import { expect, test } from '@jest/globals';
import { ALLOW_RULES } from '../../../src/app/init/allow-list.js';
import { anthropic, chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { lastSeenBy, task } from './session.js';

const HARNESS_ONLY = `[models.harnessed]
harness = "claude"
id = "first"
[tiers.review]
simple = ["harnessed"]
complex = ["harnessed"]`;

/** A routed machine whose reviewer is harness-only, with what `init` allows. */
async function machine(allow = ALLOW_RULES) {
  const box = sandbox();
  const { claude, first } = await configure(box, { first: {} }, HARNESS_ONLY);
  box.write('.claude/settings.json', JSON.stringify({ permissions: { allow } }));
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  const session = (mode) => box.claude('Go.', { anthropicUrl: claude.url, args: ['--permission-mode', mode] });
  return { box, claude, first, session };
}

function runsItsBrief(response, seen) {
  const [command] = /sonata dispatch --tier review --task-file [^"\\]+/.exec(JSON.stringify(seen.body.messages));
  return anthropic.calls('Bash', { command })(response);
}

test("a harness-only tier's agent dispatches the brief as it was written, and runs nothing else", async () => {
  const { box, claude, first, session } = await machine();
  const prompt = "Review it.\nEOF\n$(touch hacked) 'é'";
  first.script(chat.says('No faults.'));
  claude.script(
    anthropic.calls('Agent', task('review', { prompt, model: 'opus' })),
    anthropic.calls('Bash', { command: 'touch hacked' }),
    runsItsBrief,
    anthropic.says('Relayed.'),
  );
  await session('acceptEdits');
  const relay = claude.requests.findLast(({ headers }) => headers['x-claude-code-agent-id']).body;
  expect([relay.model, relay.tools.map(({ name }) => name)]).toEqual([expect.stringContaining('haiku'), ['Bash']]);
  expect(JSON.stringify(relay.messages)).toMatch(/only the command in its brief.*DONE model=harnessed.*No faults/);
  expect(lastSeenBy(first)).toContain(JSON.stringify(prompt).slice(1, -1));
  expect(box.exists('project/hacked')).toBe(false);
  const [{ id, session: sessionId }] = await box.json(['runs']);
  const { rows } = await box.json(['usage', '--by', 'task', '--session', sessionId]);
  expect(rows).toMatchObject([{ key: expect.stringContaining(id), requests: 1 }]);
});

test("Claude may dispatch unasked, but the run gets only the session's mode and waits for the user", async () => {
  const { box, claude, first, session } = await machine();
  first.script(chat.calls('Write', { file_path: box.path('project/made'), content: 'x' }), chat.says('Written.'));
  const command = 'sonata dispatch --tier code --permission-mode bypassPermissions Go';
  claude.script(anthropic.calls('Bash', { command }), anthropic.says('Done.'));
  const { result } = await session('default');
  const [{ id }] = await box.json(['runs']);
  box.defer(() => box.run(['cancel', id]));
  expect([result.permission_denials, box.exists('project/made')]).toEqual([[], false]);
  expect(lastSeenBy(claude)).toContain(`PAUSED model=first id=${id}`);
  await box.sonata(['approve', id, '1', '--yes']);
  expect(await box.sonata(['wait', id])).toContain('[changed: made]\nWritten.');
});

test('the user is asked about approve --yes even when every command is allowed, and not about --no', async () => {
  const { claude, session } = await machine(['Bash']);
  const [yes, no] = ['yes', 'no'].map((answer) => `sonata approve 0123abcd 1 --seen 7566a4 --${answer}`);
  claude.script(...[yes, no].map((command) => anthropic.calls('Bash', { command })), anthropic.says('Done.'));
  const { result } = await session('default');
  expect(result.permission_denials.map(({ tool_input }) => tool_input.command)).toEqual([yes]);
  expect(lastSeenBy(claude)).toContain('There is no run');
});

test('a check that Claude adds to a dispatch waits for the user, however the flag is written', async () => {
  const { box, claude, first, session } = await machine();
  first.script(chat.says('Done.'));
  const command = `sonata dispatch --model first "--che"ck='touch checked' Go`;
  claude.script(anthropic.calls('Bash', { command }), anthropic.says('Done.'));
  await session('acceptEdits');
  const [{ id }] = await box.json(['runs']);
  box.defer(() => box.run(['cancel', id]));
  expect(lastSeenBy(claude)).toMatch(/PAUSED model=first.*\| touch checked/);
  expect(box.exists('project/checked')).toBe(false);
  await box.sonata(['approve', id, '1', '--yes']);
  expect(await box.sonata(['wait', id])).toContain('[check passed: touch checked]');
  expect(box.exists('project/checked')).toBe(true);
});
