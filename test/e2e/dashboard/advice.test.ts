import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { modelTables, routed } from '../../support/routed.js';
import { BIN } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';
import { openPage } from './browser.js';

const configWith = (
  complex,
) => `${['weak', 'fair', 'good'].map((name) => modelTables(name, 'http://127.0.0.1:9')).join('')}
[models.best]
harness = "codex"
id = "best-model"

[tiers.code]
simple = ["weak"]
complex = ${JSON.stringify(complex)} # mine
`;

test("the page's advice is the CLI's, and its command, pasted in any folder, saves the order and ends the advice", async () => {
  const box = sandbox();
  await routed(box);
  box.write('project/sonata.toml', configWith(['good', 'weak', 'best', 'fair']));
  const rows = ['weak', 'fair', 'good', 'best'].map((name, place) => ({
    ...{ model: `${name}-model`, effort: 'default' },
    ...{ score: 30 + 10 * place, costPerTaskUsd: 1 + place / 10 },
  }));
  const board = { source: 'epoch', credit: 'Scores: invented', fetchedAt: Date.now(), rows };
  box.write(`${box.state}/cache/scores.json`, JSON.stringify({ version: 1, board }));

  const { page, sees } = await openPage(box);
  await page.getByRole('link', { name: 'Models' }).click();
  const advice = 'The benchmark would order them: good, fair, weak.';
  await sees(advice);
  expect(await box.sonata(['agents', '--list'])).toContain(advice);

  const command = await page.getByText('sonata agents --rank').innerText();
  const script = `sonata() { "$NODE" "$BIN" "$@"; }; ${command}`;
  execFileSync('sh', ['-c', script], { cwd: box.home, env: { ...box.env, NODE: process.execPath, BIN } });
  expect(box.read('project/sonata.toml')).toBe(configWith(['good', 'fair', 'best', 'weak']));
  expect(await box.sonata(['agents', '--list'])).not.toContain('would order');
  await expect(box.sonata(['agents', '--rank', 'code-complex', '--order', 'good,gone'])).rejects.toThrow('"gone"');
  await expect(box.sonata(['agents', '--rank', 'code-complx', '--order', 'good'])).rejects.toThrow('"code-complex"');
});
