import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { RANKED_CONFIG, ROUTED_CONFIG } from '../../support/ranked-project.js';
import { configure } from '../../support/routed.js';
import { inTerminal, KEYS } from '../../support/terminal.js';
import { sandbox } from '../../support/use-sandbox.js';

const FILE = 'project/sonata.toml';
const WITHOUT_KIMI = RANKED_CONFIG.replace(/^kimi.*\n/m, '').replace(", 'kimi'", '');

function project(text = RANKED_CONFIG) {
  const box = sandbox();
  box.write(FILE, text);
  return box;
}

test('--drop alone asks only whether to write, keeps every other byte, and sets up nothing more', async () => {
  const box = project(RANKED_CONFIG.replaceAll('\n', '\r\n'));
  const terminal = inTerminal(box, ['init', '--drop', 'kimi']);
  await terminal.answer('Write all this?', KEYS.enter);
  expect(await terminal.exitCode).toBe(0);
  expect(box.read(FILE)).toBe(WITHOUT_KIMI.replaceAll('\n', '\r\n'));
  expect(readdirSync(`${box.project}/.claude`)).toEqual(['agents']);
  expect([box.exists('project/CLAUDE.md'), box.exists(box.machineConfig)]).toEqual([false, false]);
});

test.each([[[]], [['--daily-usd', '5']]])(
  'the agents follow when the lists become equal, also with %j',
  async (flags) => {
    const box = project();
    await box.sonata(['sync']);
    expect(await box.sonata(['init', '--drop', 'big', '--yes', ...flags])).toContain(
      'code-complex would have no model',
    );
    expect(readdirSync(`${box.project}/.claude/agents`)).toEqual(['code.md']);
  },
);

test('any edit deletes the agents that it replaces, and no others', async () => {
  const box = project(`${ROUTED_CONFIG}[tiers.plan]\nsimple = ["flash"]\ncomplex = ["flash"]\n`);
  const agents = () => readdirSync(`${box.project}/.claude/agents`);
  await box.sonata(['sync']);
  box.write(FILE, ROUTED_CONFIG);

  await box.sonata(['init', '--yes', '--complex', 'flash,kimi']);
  expect(agents()).toEqual(['code.md', 'plan.md']);
  await box.sonata(['init', '--yes', '--complex', 'kimi,flash']);
  expect(agents()).toEqual(['code-complex.md', 'code-simple.md', 'plan.md']);
  await box.sonata(['agents', '--rank', 'code-complex', '--order', 'flash,kimi']);
  expect(agents()).toEqual(['code.md', 'plan.md']);
});

test('a model cannot be dropped and ranked at once', async () => {
  const box = project();
  await expect(box.sonata(['init', '--yes', '--drop', 'kimi', '--simple', 'kimi'])).rejects.toThrow(
    '--simple ranks kimi',
  );
  expect(box.read(FILE)).toBe(RANKED_CONFIG);
});

test('a model can be dropped as its judge is replaced, and the next init does not bring it back', async () => {
  const box = sandbox();
  await configure(box, undefined, '[claude]\njudge = "first"');
  const before = box.read(box.machineConfig);
  await expect(box.sonata(['init', '--yes', '--drop', 'first'])).rejects.toThrow('is the judge');
  expect(box.read(box.machineConfig)).toBe(before);
  await box.sonata(['init', '--yes', '--drop', 'first', '--judge', 'off']);
  await box.sonata(['init', '--yes']);
  expect(box.read(box.machineConfig)).not.toMatch(/first-model|models\.first|judge/);
});

test('in the editor, d drops a model unless esc takes that back, and w writes it', async () => {
  const box = project();
  const terminal = inTerminal(box, ['agents'], { NO_COLOR: '1' });
  await terminal.answer('d drop models', 'd');
  await terminal.answer('Which models', ` ${KEYS.escape}`);
  await terminal.answer('d drop models', 'd');
  await terminal.answer('Which models', `${KEYS.down}${KEYS.down} ${KEYS.enter}`);
  await terminal.answer('code-simple  changed', 'w');
  expect([await terminal.exitCode, box.read(FILE)]).toEqual([0, WITHOUT_KIMI]);
  expect(terminal.output()).toContain('Dropped kimi.');
});
