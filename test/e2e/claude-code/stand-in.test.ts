// The real client at Claude's usage limit.
import { expect, test } from '@jest/globals';
import { atLimit, chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { refuses, streams } from '../../support/scripted-gateway.js';
import { faultsIn, strictAnthropic } from '../../support/strict-anthropic.js';
import { sandbox } from '../../support/use-sandbox.js';

const LOGIN = { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy-login' };

async function session(model = {}) {
  const box = sandbox();
  const setup = await configure(box, { first: model }, '[claude]\nwhen_limited = "code-simple"');
  await box.sonata(['route', 'on', '--global']);
  const say = async (prompt, ...args) =>
    (await box.claude(prompt, { anthropicUrl: setup.claude.url, env: LOGIN, args })).result.result;
  return { box, ...setup, say };
}

test('a tier works with the tools, and the resumed session goes back to Claude', async () => {
  const { box, claude, first, say } = await session();
  box.write('project/note.txt', 'A NOTE');
  const thinks = { choices: [{ index: 0, delta: { reasoning_content: 'Hm.' } }] };
  const reads = chat.call('Read', { file_path: box.path('project/note.txt') });
  claude.script(atLimit());
  first.script(streams(thinks, reads, chat.finish('tool_calls')), chat.says('I read it.'));
  expect(await say('Read the note.')).toBe('I read it.');
  expect(String(first.requests[1].raw)).toContain('A NOTE');

  claude.script(strictAnthropic.says('Claude again.'));
  expect(await say('Go on.', '--continue')).toMatch(/^\[sonata\] Claude is back.*\n\nClaude again\.$/);
  expect(await say('And on.', '--continue')).toBe('Claude again.');
  for (const { body } of claude.requests) {
    expect(faultsIn(body)).toEqual([]);
    expect(JSON.stringify(body.messages)).not.toMatch(/\[sonata\]|Hm\./);
  }
});

test('a tier carries a session that has no tools', async () => {
  const { claude, first, say } = await session();
  claude.script(atLimit());
  first.script(chat.says('From the tier.'));
  expect(await say('Hello.', '--tools', '')).toMatch(/^\[sonata\].*\n\nFrom the tier\.$/);
});

test("a conversation beyond the tier's window is compacted by the tier", async () => {
  const { claude, first, say } = await session({ window: 60_000 });
  await say('word '.repeat(30_000));
  await say('more '.repeat(15_000), '--continue');
  claude.script(atLimit());
  first.script(chat.says('<summary>Many words.</summary>'), chat.says('Carrying on.'));
  expect(await say('Go on.', '--continue')).toMatch(/^\[sonata\].*\n\nCarrying on\.$/);
  expect(String(first.requests.at(-1).raw)).toContain('Many words.');
});

test('a stand-in changes no sonata config without the user, though the client takes it for Claude', async () => {
  const { box, claude, first, say } = await session();
  const writes = (name) => chat.calls('Write', { file_path: box.path(`project/${name}`), content: '# Mine.' });
  claude.script(atLimit());
  first.script(writes('sonata.toml'), writes('other.toml'), chat.says('Done.'));
  await say('Raise the cap.', '--allowedTools', 'Write');
  expect([box.exists('project/sonata.toml'), box.exists('project/other.toml')]).toEqual([false, true]);
});

test.each([
  ['has a bad key', {}, refuses(401, 'Invalid key.'), /Invalid key/],
  ['is too small', { window: 4096 }, chat.says('Never.'), /too few even for what compacting would leave/],
])('the user learns both facts when the tier %s', async (_, model, reply, why) => {
  const { claude, first, say } = await session(model);
  await say('Hello, Claude.');
  claude.script(atLimit());
  first.script(reply);
  const said = await say('Hello.', '--continue');
  expect(said).toMatch(/Claude's usage limit is reached until/);
  expect(said).toMatch(why);
});
