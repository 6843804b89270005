import { expect, test } from '@jest/globals';
import { anthropic, chat } from '../../support/replies.js';
import { delegate, prepared } from './session.js';

const ALLOWING = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Write'];
const deniedIn = ({ result }) => result.permission_denials.map(({ tool_name }) => tool_name);

/** Replies that write a config by tool and by shell, and then another file. */
function writes({ calls, says }, box) {
  const write = (name) => calls('Write', { file_path: box.path(`project/${name}`), content: '' });
  return [write('a/sonata.toml'), calls('Bash', { command: 'touch b/sonata.toml' }), write('other'), says('Tried.')];
}

function written(box) {
  return ['a/sonata.toml', 'b/sonata.toml', 'other'].map((name) => box.exists(`project/${name}`));
}

async function project() {
  const setup = await prepared();
  setup.box.write('project/b/keep', '');
  return setup;
}

test("an agent's write to a config is put to the user, also under the settings of the first release", async () => {
  const setup = await project();
  const { box, first } = setup;
  const settings = JSON.parse(box.read('.claude/settings.json'));
  const current = structuredClone(settings.hooks.PreToolUse);
  settings.hooks.PreToolUse = current.filter(({ matcher }) => matcher === 'Agent|Bash|Monitor');
  box.write('.claude/settings.json', JSON.stringify(settings));
  expect((await box.run(['doctor'])).stdout).toMatch(/does not run before an edit/);
  // The first session brings them up to date.
  await box.claude('Hello.', { anthropicUrl: (setup.claude.script(anthropic.says('Hello.')), setup.claude.url) });
  expect(JSON.parse(box.read('.claude/settings.json')).hooks.PreToolUse).toEqual(current);

  first.script(...writes(chat, box));
  expect(deniedIn(await delegate(setup, 'code-simple', { args: ALLOWING }))).toEqual(['Write', 'Bash']);
  expect(written(box)).toEqual([false, false, true]);
});

test.each([
  ['a foreign model', ['--model', 'first'], [false, false, true]],
  ['Claude', [], [true, true, true]],
])('a main thread on %s', async (_, args, expected) => {
  const { box, claude, first } = await project();
  first.script(...writes(chat, box));
  claude.script(...writes(anthropic, box));
  await box.claude('Go.', { anthropicUrl: claude.url, args: [...args, ...ALLOWING] });
  expect(written(box)).toEqual(expected);
});
