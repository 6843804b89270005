import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { delegate, lastSeenBy, prepared, task } from './session.js';

const toolsSeenBy = (gateway) => gateway.requests[0].body.tools.map((tool) => tool.function.name).sort();

test('a read-only agent has no tool that writes, and cannot start an agent that has', async () => {
  const setup = await prepared();
  setup.second.script(chat.calls('Agent', task('code-simple')), chat.says('Reviewed.'));
  await delegate(setup, 'review-complex');
  expect(toolsSeenBy(setup.second)).toEqual(['Agent', 'Glob', 'Grep', 'Read', 'WebFetch', 'WebSearch']);
  expect(lastSeenBy(setup.second)).toContain('review-complex may not start code-simple');
  expect(setup.first.requests).toEqual([]);
});

test('a coding agent can start one below it, which stays on its tier', async () => {
  const setup = await prepared();
  setup.second.script(chat.calls('Agent', task('code-simple', { model: 'opus' })), chat.says('Both done.'));
  setup.first.script(chat.says('From below.'));
  await delegate(setup, 'code-complex', { env: { ENABLE_TOOL_SEARCH: 'false' } });
  expect(lastSeenBy(setup.second)).toContain('From below.');
  expect(toolsSeenBy(setup.second)).toEqual(expect.arrayContaining(['Bash', 'Edit', 'Write']));
  expect(toolsSeenBy(setup.second).join()).not.toMatch(/Skill|SendMessage|Workflow|CronCreate/);
});

test('an allow rule does not let an agent dispatch upwards', async () => {
  const setup = await prepared();
  setup.first.script(chat.calls('Bash', { command: 'sonata dispatch --tier code-complex x' }), chat.says('No.'));
  await delegate(setup, 'code-simple', { args: ['--allowedTools', 'Bash'] });
  expect(lastSeenBy(setup.first)).toContain('code-simple may not start code-complex');
});

test('dropping a model argument does not approve a call that the user wants to be asked about', async () => {
  const setup = await prepared();
  setup.box.write('project/.claude/settings.json', '{"permissions":{"ask":["Agent"]}}');
  const { result } = await delegate(setup, 'code-simple', { input: { model: 'opus' } });
  expect([result.permission_denials.length, setup.first.requests.length]).toEqual([1, 0]);
});
