import { expect, test } from '@jest/globals';
import { toml } from '../../domain/config/decoding.js';
import { sandbox } from '../../support/use-sandbox.js';

test('a failed update exits 1, keeps the scores with their credit, and names what they refuse', async () => {
  const box = sandbox();
  const rows = ['low', 'high'].map((effort) => ({ model: 'flash-1', effort, score: 50, costPerTaskUsd: 1 }));
  const board = { source: 'epoch', credit: 'Scores: invented', fetchedAt: Date.now() - 3 * 86_400_000, rows };
  box.write(`${box.state}/cache/scores.json`, JSON.stringify({ version: 1, board }));
  box.write('project/sonata.toml', toml());

  const { status, stdout } = await box.run(['catalog', 'update']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/not updated: SONATA_OFFLINE is set, so epoch.ai/);
  expect(stdout).toMatch(/project\/sonata.toml is refused[^]*"flash@high"[^]*code.simple/);
  expect(await box.sonata(['catalog'])).toContain('2 results for 1 model, fetched 3 days ago\nScores: invented');
  expect(await box.run(['sync'])).toMatchObject({ status: 1, stderr: expect.stringContaining('"flash@high"') });
});
