import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { findRepository } from '../../../src/adapters/repositories/history.js';
import { createStore } from '../../../src/adapters/store/sql-store.js';
import { RANKED_CONFIG, ROUTED_CONFIG, SCORES } from '../../support/ranked-project.js';
import { inTerminal, KEYS } from '../../support/terminal.js';
import { tried } from '../../support/tried.js';
import { sandbox } from '../../support/use-sandbox.js';

function project() {
  const box = sandbox();
  box.write('project/sonata.toml', RANKED_CONFIG);
  const board = { source: 'epoch', credit: 'Scores: invented', fetchedAt: 0, rows: SCORES };
  box.write(`${box.state}/cache/scores.json`, JSON.stringify({ version: 1, board }));
  return box;
}

test('in a terminal, enter re-ranks a list and w writes it and the agents', async () => {
  const box = project();
  const terminal = inTerminal(box, ['agents'], { NO_COLOR: '1' });
  await terminal.answer('w write', KEYS.enter);
  await terminal.answer('enter confirm', KEYS.shiftDown + KEYS.enter);
  await terminal.shows('code-simple  changed');
  expect(terminal.output()).toMatch(/1\. kimi +\S+kimi-k3 +harness only +unscored\r\n/);
  await terminal.answer('code-simple  changed', 'w');
  expect(await terminal.exitCode).toBe(0);
  expect(box.read('project/sonata.toml')).toBe(RANKED_CONFIG.replace("'flash', 'kimi'", "'kimi', 'flash'"));
  expect(box.exists('project/.claude/agents/code-simple.md')).toBe(true);
  expect(terminal.raw()).not.toMatch(/\[3\dm/);
});

test.each([
  ['the lists', '', 'q quit'],
  ['a board', KEYS.enter, '← discard'],
  ['the models to drop', 'd', 'enter confirm'],
])('the editor draws %s anew at another size', async (_name, keys, hint) => {
  const box = sandbox();
  box.write('project/sonata.toml', RANKED_CONFIG);
  const terminal = inTerminal(box, ['agents']);
  if (keys) await terminal.answer('q quit', keys);
  await terminal.answer(hint, '');
  terminal.resize(50, 20);
  await terminal.answer(hint, KEYS.ctrlC);
  expect(await terminal.exitCode).toBe(130);
});

test('Ctrl-C on the board writes nothing', async () => {
  const box = project();
  const terminal = inTerminal(box, ['agents']);
  await terminal.answer('w write', KEYS.enter);
  await terminal.answer('enter confirm', `r${KEYS.ctrlC}`);
  expect([await terminal.exitCode, box.read('project/sonata.toml')]).toEqual([130, RANKED_CONFIG]);
});

test('with --json, --list or no terminal it only lists, with scores and their credit', async () => {
  const box = project();
  const [json, list] = [inTerminal(box, ['agents', '--json']), inTerminal(box, ['agents', '--list'])];
  const piped = await box.sonata(['agents']);
  expect(await Promise.all([json.exitCode, list.exitCode])).toEqual([0, 0]);
  expect(piped).toMatch(/1\. flash +acme\/flash +128K +40\.0 +\$0\.10\/task\n[^]*\n\nScores: invented\n$/);
  expect(list.output().replaceAll('\r', '')).toBe(piped);
  expect(JSON.parse(json.output())[1]).toMatchObject({
    name: 'code-complex',
    candidates: [{ key: 'big@high', effort: 'high', score: 70, costPerTaskUsd: 5 }],
    credit: 'Scores: invented',
  });
});

const ADOPTED = ROUTED_CONFIG.replace("'flash', 'kimi'", "'kimi', 'flash'");

async function afterTrial() {
  const box = project();
  box.write('project/sonata.toml', ROUTED_CONFIG);
  const git = (...args) => execFileSync('git', args, { cwd: box.project, env: box.env });
  git('init', '-q');
  git('-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '-q', '--allow-empty', '-m', 'Start');
  const here = { repository: (await findRepository(box.project)).right.id, at: Date.now() - 3 * 3600_000 };
  const store = createStore(box);
  for (const outcome of [...tried('flash', '----', 0.1, here), ...tried('big', '+++-', 3, { ...here, effort: 'high' })])
    await store.outcomes.record(outcome);
  await store.close();
  return box;
}

test("the editor shows the repository's trials, and t adopts their order", async () => {
  const box = await afterTrial();
  const terminal = inTerminal(box, ['agents']);
  await terminal.answer("t adopt the trials' order", 't');
  await terminal.answer('code-simple  changed', 'w');
  expect([await terminal.exitCode, box.read('project/sonata.toml')]).toEqual([0, ADOPTED]);
  expect(terminal.output()).toMatch(/big@high +3 of 4 +30% to 95% +\$4\.00 +40 s +3 h ago +frontier/);
});

test('without a terminal the listing suggests an order, and only --adopt-trials saves it', async () => {
  const box = await afterTrial();
  expect(await box.sonata(['agents'])).toMatch(/flash +0 of 4[^]*--adopt-trials[^]*code-simple +kimi, flash\n$/);
  expect((await box.json(['agents'])).map(({ trials }) => trials.suggestions.length)).toEqual([1, 0]);
  expect(box.read('project/sonata.toml')).toBe(ROUTED_CONFIG);
  expect(await box.sonata(['agents', '--adopt-trials'])).toMatch(/^Wrote these orders:\n +code-simple +kimi, flash\n/);
  expect([box.read('project/sonata.toml'), box.exists('project/.claude/agents/code-simple.md')]).toEqual([
    ADOPTED,
    true,
  ]);
  expect(await box.sonata(['agents', '--adopt-trials'])).toContain('no reason to change');
});
