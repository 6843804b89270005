// What the real client shows once something that its settings name is gone.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { configure } from '../../support/routed.js';
import { BIN, ROOT } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';

async function installed() {
  const box = sandbox();
  for (const name of ['dist', 'roles', 'package.json'])
    cpSync(join(ROOT, name), box.path(`package/${name}`), { recursive: true });
  box.use(box.path('package/dist/sonata.js'));
  const { claude, url } = await configure(box);
  for (const command of [['sync'], ['route', 'on'], ['statusline', 'on']]) await box.sonata(command);
  const { statusLine } = JSON.parse(box.read('project/.claude/settings.local.json'));
  return {
    box,
    claude,
    url,
    script: join(box.state, 'claude-hook'),
    prompt: async (env = {}) => (await box.claude('Hello.', { anthropicUrl: claude.url, env })).result,
    statusLine: async (env = {}) => (await box.exec('/bin/sh', ['-c', statusLine.command], { env })).stdout,
  };
}

test('after the package is removed the prompt is stopped, and the step that it names mends Claude Code', async () => {
  const { box, claude, url, prompt, statusLine } = await installed();
  await box.sonata(['serve', '--daemon']);
  box.use(BIN);
  for (const path of ['package', 'bin/sonata']) rmSync(box.path(path), { recursive: true });

  const { result } = await prompt();
  expect([result, claude.requests]).toEqual([expect.stringContaining('sonata has been removed'), []]);
  expect(await statusLine()).toMatch(/^sonata: .* gone/);

  const step = /^ +(node .*)$/m.exec(result)[1];
  expect(await box.exec('sh', ['-c', `${step} --yes`], { cwd: box.home })).toMatchObject({ status: 0, stderr: '' });
  await expect(fetch(url)).rejects.toThrow();
  expect((await prompt()).result).toBe('From Claude.');
});

test('without the hook script the prompt is stopped, and sync mends it', async () => {
  const { box, claude, script, prompt } = await installed();
  rmSync(script);
  expect([(await prompt()).result, claude.requests]).toEqual([expect.stringContaining('Run `sonata sync`'), []]);
  await box.sonata(['sync']);
  expect((await prompt()).result).toBe('From Claude.');
});

test('without Node the prompt is stopped, and goes through once the base URL is deleted', async () => {
  const { box, claude, script, prompt, statusLine } = await installed();
  box.write(script, box.read(script).replace(/^node=.*/m, 'node=/gone'));
  const env = { PATH: box.path('bin') };
  expect([(await prompt(env)).result, claude.requests]).toEqual([expect.stringContaining('Node is not on'), []]);
  expect(await statusLine(env)).toBe('sonata: Node is gone\n');
  const settings = 'project/.claude/settings.local.json';
  box.write(settings, box.read(settings).replace(/"ANTHROPIC_BASE_URL": ".*",/, ''));
  expect((await prompt(env)).result).toBe('From Claude.');
});
