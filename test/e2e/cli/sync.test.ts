import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { configText, machine } from './project.js';

test('the listing shows what each candidate resolves to', async () => {
  const box = machine({}, { window: 1_048_576 });
  expect(await box.sonata(['agents', '--list'])).toMatch(
    /^code-simple {2}\[1m]\n {4}1\. a@low +local\/a-1 +1\.04M\n {4}2\. b +pi\/local\/b-1 +window unknown +harness only\n/,
  );
  expect((await box.json(['agents']))[0].candidates[0]).toMatchObject({ key: 'a@low', effort: 'low' });
});

test('agents go to the scope of the config in use, also from a subfolder', async () => {
  const box = machine({ 'project/sonata.toml': configText(), 'project/src/x': '' });
  await box.sonata(['sync'], { cwd: box.path('project/src') });
  expect(readdirSync(box.path('project/.claude/agents'))).toEqual(['code-complex.md', 'code-simple.md', 'review.md']);
  expect(box.exists('.claude')).toBe(false);
});

test("a renamed copy of a generated agent is the user's, and CRLF does not make a file theirs", async () => {
  const box = machine();
  await box.sonata(['sync']);
  const text = box.read('.claude/agents/review.md');
  box.write('.claude/agents/plan.md', text.replace('name: review', 'name: plan'));
  box.write('.claude/agents/review.md', `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  const { agents } = await box.json(['sync', '--prune']);
  expect(agents.map(({ outcome }) => outcome)).toEqual(['unchanged', 'unchanged', 'unchanged']);
  expect(box.exists('.claude/agents/plan.md')).toBe(true);
});
