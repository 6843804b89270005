import { expect, test } from '@jest/globals';
import { spellingsIn } from '../../../src/adapters/shell/commands.js';
import { isDeniedBy } from '../../../src/domain/judge/deny-rules.js';

const SITE = { directory: '/repo', home: '/home/me', commandsIn: spellingsIn };
const ARGUMENT = { Bash: 'command', WebFetch: 'url', Agent: 'subagent_type', Skill: 'skill' };
const denies = (rule, name, value, site = SITE) =>
  isDeniedBy(rule, { type: 'tool_use', id: 'c', name, input: { [ARGUMENT[name] ?? 'file_path']: value } }, site);

test.each([
  ...['ls\nrm x', 'A=1 rm x', 'echo $(rm x)', 'echo "`rm x`"', '(rm x)', 'timeout 5 rm x', 'sudo -u me rm x'],
  ...['/bin/rm x', '"rm" x', 'sh -c "rm x"', 'ls | xargs rm', 'find . -exec rm {} +', 'if a; then rm x; fi'],
])('Bash(rm:*) denies %j', (command) => {
  expect(denies('Bash(rm:*)', 'Bash', command)).toBe(true);
});

test.each([
  ['Bash(git push:*)', 'Bash', 'git  push', 'git pushd'],
  ['Bash(rm *)', 'Bash', 'rm\tx', 'git commit -m "rm x"; rmdir y'],
  ['Bash(sudo:*)', 'Bash', 'ls; A=1 sudo ls', 'echo sudo'],
  ['Bash(git commit -m "x")', 'Bash', "git commit -m 'x'", 'git commit -m y'],
  ['WebFetch(domain:a.example)', 'WebFetch', 'https://me@A.example.:8/x', 'https://b.example/a.example'],
  ['WebFetch(domain:*.a.example)', 'WebFetch', 'https://x.a.example', 'https://xa.example'],
  ['Agent(c)', 'Agent', 'c', 'code'],
  ['Task(general-purpose)', 'Agent', undefined, 'c'],
  ['Agent(subagent_type:c*)', 'Agent', 'code', 'review'],
  ['Skill(deploy)', 'Skill', '/deploy', 'deployed'],
  ['Skill(deploy:*)', 'Skill', 'deploy', 'test'],
  ['Edit(./.env)', 'Write', '/repo/a/../.env', '/repo/.envrc'],
  ['Edit(//etc/**)', 'Edit', '../etc/a/b', '/repo/etc/a'],
  ['Edit(~/.ssh/**)', 'Write', '/home/me/.ssh/config', '/home/other/.ssh/config'],
  ['Edit(/src/**/*.[jt]s)', 'Edit', '/repo/src/a.ts', '/repo/lib/a.ts'],
  ['Read(secrets/)', 'Edit', '/repo/secrets/a', '/repo/secrets.md'],
])('%s denies %s of %j, and not of %j', (rule, name, denied, other) => {
  expect([denies(rule, name, denied), denies(rule, name, other)]).toEqual([true, false]);
});

test('a rule binds its own kind of tool, and counts as matched where it cannot be checked', () => {
  expect([denies('Edit', 'Write', '/a'), denies('Edit', 'Bash', 'ls')]).toEqual([true, false]);
  expect(denies('mcp__db(drop)', 'mcp__db__run', undefined)).toBe(true);
  expect(denies('Bash(rm:*)', 'Bash', 'ls', { ...SITE, commandsIn: () => undefined })).toBe(true);
});
