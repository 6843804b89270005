import { expect, test } from '@jest/globals';
import { withGuidance } from '../../../src/app/init/guidance.js';
import { interactiveClaude } from '../../support/interactive-claude.js';
import { anthropic, chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { answersJson } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';
import { delegate, lastSeenBy, prepared, task } from './session.js';

const reads = (words, extra = {}) => chat.calls('Read', { file_path: `/sonata/git ${words}`, ...extra });
const lastResult = (gateway, at) => gateway.requests[at].body.messages.findLast(({ role }) => role === 'tool').content;

function changeIn(box) {
  box.git(['init']);
  box.write('project/a.txt', 'old\n');
  box.git(['add', '.']);
  box.git(['commit', '-m', 'First of all']);
  box.write('project/a.txt', 'changed\n');
}

function choose({ box }, lines) {
  box.write(box.machineConfig, `${box.read(box.machineConfig)}\n[claude]\n${lines}\n`);
}

test("a project's reviewer reads git unasked, in pages, and is told what it may not ask for", async () => {
  const setup = await prepared([]);
  const { box, first } = setup;
  box.write('project/sonata.toml', box.read(box.machineConfig));
  await box.sonata(['sync']);
  changeIn(box);
  await box.sonata(['route', 'on']);
  box.write('project/long.txt', `${'a line of a new file\n'.repeat(2000)}the last line\n`);
  const calls = [reads('diff HEAD'), reads('diff HEAD', { offset: 1501 }), reads('log --format="%s by %an"')];
  first.script(...calls, reads('diff --output=x'), reads('diff > x'), chat.says('Reviewed.'));
  const { result } = await delegate(setup, 'review-simple');
  expect(JSON.stringify(first.requests[0].body.messages)).toContain('/sonata/git diff HEAD');
  expect([1, 2, 3, 4, 5].map((at) => lastResult(first, at))).toEqual(
    [/\+changed[^]*with offset 1501/, /\+the last line/, /First of all by test/, /not allowed/, /no pipe/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect([result.is_error, box.exists('project/x')]).toEqual([false, false]);
});

test('without the hooks a reviewer gets nothing from git, and no shell', async () => {
  const setup = await prepared();
  changeIn(setup.box);
  setup.first.script(reads('diff HEAD'), chat.says('Reviewed.'));
  await setup.box.sonata(['serve', '--daemon']);
  await delegate(setup, 'review-simple', { args: ['--settings', '{"disableAllHooks":true}'] });
  expect(lastResult(setup.first, 1)).not.toContain('+changed');
  expect(setup.first.requests[0].body.tools.map((tool) => tool.function.name)).not.toContain('Bash');
});

test.each([
  ['Explore', 'You are a code reviewer'],
  ['general-purpose', 'You are a software engineer'],
  [undefined, 'You are a software engineer'],
])('a call of %s goes to the tier that the machine config names', async (type, prompt) => {
  const setup = await prepared();
  choose(setup, 'explore = "review-simple"\ngeneral_purpose = "code-simple"');
  setup.first.script(chat.says('From the tier.'));
  await delegate(setup, type, { input: { model: 'haiku' } });
  expect(lastSeenBy(setup.first)).toContain(prompt);
  expect(lastSeenBy(setup.claude)).toContain('From the tier.');
});

test('in the interactive client, Explore becomes the named agent, which reads git in a worktree of its own', async () => {
  const setup = await prepared();
  const { box, claude, first } = setup;
  changeIn(box);
  choose(setup, 'explore = "review-simple"');
  const call = { ...task('Explore', { effort: 'max', isolation: 'worktree' }), run_in_background: undefined };
  // The client also asks for a title, with no tools.
  const isTheTask = ({ body, raw }) => body?.tools?.length && !raw.includes('"tool_result"');
  claude.script((response, request) =>
    (isTheTask(request) ? anthropic.calls('Agent', call) : anthropic.says('Started.'))(response, request),
  );
  first.script(reads('status'), chat.says('Seen.'));
  const session = await interactiveClaude(box, { anthropicUrl: claude.url, args: ['--permission-mode', 'default'] });
  await session.say('Look around.');
  await session.until(() => first.requests.length > 1);
  expect(lastResult(first, 1)).toMatch(/On branch worktree-[^]*clean/);
  expect(first.requests[0].body.reasoning_effort).toBeUndefined();
});

test('in the desktop app the call is refused in one line, and the built-in agents stay on Claude', async () => {
  const setup = await prepared();
  choose(setup, 'explore = "review-simple"');
  const env = { CLAUDE_CODE_ENTRYPOINT: 'claude-desktop' };
  const { claude } = setup;
  claude.script(
    anthropic.calls('Agent', task('code-simple')),
    anthropic.calls('Agent', task('Explore')),
    anthropic.says('From Claude.'),
  );
  await setup.box.claude('Delegate.', { anthropicUrl: claude.url, env });
  expect(lastSeenBy(claude)).toContain("sonata's agents cannot run in this session: the desktop app");
  expect(lastSeenBy(claude)).toMatch(/do the work yourself\.[^]*From Claude\./);
  expect(claude.requests.map(({ body }) => body?.model).join()).not.toContain('sonata');
});

test("a teammate's Claude has been told what the client's error for such an agent means", async () => {
  const box = sandbox();
  const { claude } = await configure(box);
  await box.sonata(['sync']);
  const guidance = withGuidance(undefined);
  box.write('project/CLAUDE.md', guidance._tag === 'Right' ? guidance.right : '');
  const unknown = answersJson(404, { type: 'error', error: { type: 'not_found_error', message: 'model' } });
  claude.script(anthropic.calls('Agent', task('code-simple')), unknown, unknown, anthropic.says('Done.'));
  await box.claude('Delegate.', { anthropicUrl: claude.url });
  const told = JSON.stringify(claude.requests[0].body);
  expect(told).toContain('model may not exist');
  expect(told).toContain('sonata is off');
  expect(lastSeenBy(claude)).toMatch(/tool_result.*sonata-code-simple.*may not exist/);
});
