import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { ownershipLine } from '../../../src/app/agents/agent-file.js';
import { modelTables } from '../../support/routed.js';
import { FULL, scripted } from '../../support/scripted-harness.js';
import { sandbox } from '../../support/use-sandbox.js';

const TIERS = '[tiers.docs]\nsimple = ["m"]\ncomplex = ["m@high"]\n';
const AGENT = 'project/.claude/agents/docs-simple.md';

function project({ description = 'Writes the manual.', tiers = TIERS } = {}) {
  const box = sandbox();
  const role = `[roles.docs]\ndescription = ${JSON.stringify(description)}\nprompt = "roles/docs.md"\n`;
  box.write('project/sonata.toml', role + tiers + modelTables('m', 'http://127.0.0.1:9'));
  box.write('private/docs.md', 'Private.');
  return box;
}

const PROMPT = 'project/roles/docs.md';
const link = (box, target, path) => {
  if (path === PROMPT) mkdirSync(box.path('project/roles'));
  symlinkSync(box.path(target), box.path(path));
};

test.each([
  ['missing', () => {}, 'does not exist'],
  ['a link out', (box) => link(box, 'private/docs.md', PROMPT), 'by a link outside'],
  ['in a linked folder', (box) => link(box, 'private', 'project/roles'), 'by a link outside'],
  ['a link to settings', (box) => link(box, 'project/sonata.toml', PROMPT), 'by a link outside'],
  ['a folder', (box) => box.write(`${PROMPT}/a`, ''), 'is a directory'],
  ['a pipe', (box) => (box.write('project/roles/a', ''), execFileSync('mkfifo', [box.path(PROMPT)])), 'is a pipe'],
  ['huge', (box) => box.write(PROMPT, 'a'.repeat(2 ** 21)), 'larger than the limit'],
  ['binary', (box) => box.write(PROMPT, Buffer.from([0x89, 0x50, 0, 1])), 'is not UTF-8 text'],
  ['UTF-16', (box) => box.write(PROMPT, Buffer.from('\uFEFFHi', 'utf16le')), 'Save it as UTF-8'],
  ['only settings', (box) => box.write(PROMPT, '---\nname: a\n---\n'), 'is empty below its front matter'],
])('a prompt that is %s is refused by its line, and no agent is written', async (_, prepare, reason) => {
  const box = project();
  prepare(box);
  const { status, stderr } = await box.run(['sync']);
  expect(stderr).toMatch(new RegExp(`sonata.toml:3: roles.docs.prompt: .*${reason}`));
  expect([status, box.exists(AGENT)]).toEqual([1, false]);
});

test('a prompt gives the same agent however it was saved, and doctor sees an edit', async () => {
  const box = project({ description: 'Writes the manual ' });
  box.write(PROMPT, 'Be brief.\nÜber alles.\n');
  await box.sonata(['sync']);
  const clean = box.read(AGENT);
  expect(clean).toContain('"Writes the manual. Cheapest tier');
  const saved = '\uFEFFBe brief.\r\nÜber alles.\r\n';
  for (const bytes of [saved, saved.replace('Be', '---\r\nname: mine\r\ntools: Bash\r\n---\r\n\r\nBe')]) {
    box.write(PROMPT, bytes);
    await box.sonata(['sync']);
    expect(box.read(AGENT)).toBe(clean);
  }
  box.write(PROMPT, '---\nNote: be long.\n---\nVery.');
  expect((await box.run(['doctor'])).stdout).toContain('outdated: docs-simple, docs-complex');
  await box.sonata(['sync']);
  expect(box.read(AGENT)).toContain('Note: be long.');
});

test('a description and a prompt add no key and claim no file', async () => {
  const box = project({ description: `a ---\ntools: Bash\u2028# writes: true\n${ownershipLine('docs-simple')}` });
  box.write(PROMPT, `---\ntools: Bash\n---\n${ownershipLine('docs-simple')}`);
  await box.sonata(['sync']);
  const [, frontmatter] = box.read(AGENT).split('---');
  expect(frontmatter.match(/^[^:\n]+(?=:)/gm)).toEqual(['name', 'description', 'model', 'tools', '# writes']);
  expect(box.read(AGENT).split(ownershipLine('docs-simple'))).toHaveLength(2);
});

test('a role without tiers is refused by sync, ranked by init, and named in CLAUDE.md', async () => {
  const box = project({ tiers: TIERS.replace('docs', 'code') });
  box.write(PROMPT, 'Be brief.');
  expect((await box.run(['sync'])).stderr).toMatch(/sonata.toml:1: roles.docs: has no models.*\[tiers.docs]/);
  await box.sonata(['auth', 'add', 'm'], { input: 'dummy-key' });
  await box.sonata(['init', '--yes', '--roles', 'docs']);
  expect((await box.json(['agents'])).map(({ role }) => role)).toContain('docs');
  expect(box.read('project/CLAUDE.md')).toContain('`docs-*`');
});

test("a run gets its role's prompt, and only a role that writes may have a worktree or leave to write", async () => {
  const roles = `[roles.docs]\ndescription = "d"\nprompt = "~/docs.md"\nwrites = true\n${TIERS}
[roles.audit]\ndescription = "d"\nprompt = "gone.md"\n[roles.notes]\ndescription = "d"\nprompt = "~/docs.md"`;
  const box = scripted({ m: 'printf %s "$PROMPT" > prompt.txt; echo Done.' }, roles);
  box.write('docs.md', 'Be brief.');
  const refusal = async (...flags) => (await box.run(['dispatch', '--model', 'm', ...flags, ...FULL, 'x'])).stderr;
  expect(await box.sonata(['dispatch', '--tier', 'docs-simple', ...FULL, 'x'])).toMatch(/^DONE[^]*docs on m/);
  expect(box.read('project/prompt.txt')).toMatch(/^Be brief\./);
  expect(await refusal('--role', 'notes', '--worktree')).toContain('this one is read-only');
  expect(await refusal('--role', 'audit')).toContain('roles.audit.prompt: "gone.md" does not exist');
  expect(await refusal('--role', 'doc')).toContain('Did you mean "docs"');
});
