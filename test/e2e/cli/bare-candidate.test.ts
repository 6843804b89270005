import { describe, expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { configure, routed } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';

const ROWS = ['low', 'high'].map((effort) => ({ model: 'first-model', effort, score: 50, costPerTaskUsd: 1 }));

function cacheScores(box) {
  const board = { source: 'epoch', credit: 'Scores: invented', fetchedAt: 0, rows: ROWS };
  box.write(`${box.state}/cache/scores.json`, JSON.stringify({ version: 1, board }));
}

describe('a bare candidate', () => {
  test.each(
    [
      ['agents', '--list'],
      ['sync'],
      ['route', 'on'],
      ['env'],
      ['code'],
      ['dispatch', '--tier', 'code-simple', 'Go.'],
    ].map((args) => [args]),
  )('is refused by %j', async (args) => {
    const box = sandbox();
    await configure(box);
    cacheScores(box);
    const { status, stderr } = await box.run(args);
    expect([status, stderr]).toEqual([1, expect.stringContaining('needs an effort level')]);
  });

  test('stops no agent that the router serves', async () => {
    const { box, first, ask } = await routed(sandbox());
    first.script(chat.says('Served.'));
    cacheScores(box);
    expect((await box.run(['sync'])).status).toBe(1);
    expect([(await ask()).text, (await ask({}, { 'x-sonata-project': '' })).text]).toEqual(['Served.', 'Served.']);
  });
});
