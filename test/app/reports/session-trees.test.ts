import { expect, test } from '@jest/globals';
import { FakeStore } from '@sonata/domain/testing';
import fc from 'fast-check';
import { sessionTrees, TREE_DIMENSIONS } from '../../../src/app/reports/session-trees.js';
import { ledgerRow } from '../../support/ledger-rows.js';

async function treesOf(rows, inFlight = [], now = 10_000) {
  const store = new FakeStore();
  store.attempts.push(...rows.map((row, index) => ledgerRow({ startedAt: index, ...row })));
  return sessionTrees((await store.groups({}, TREE_DIMENSIONS)).right, inFlight.map(ledgerRow), now);
}

test('the newest task is first, and an agent follows its parent, also one that ran on Claude', async () => {
  const [{ agents }] = await treesOf([
    { agent: 'a' },
    { agent: 'x', parentAgent: 'claude', task: 'claude' },
    { agent: 'b', parentAgent: 'a', task: 'a' },
    { agent: 'c', parentAgent: 'a', task: 'a' },
    { agent: 'd', parentAgent: 'b', task: 'a' },
  ]);
  expect(agents.map(({ id, depth }) => `${depth}${id}`)).toEqual(['0claude', '1x', '0a', '1b', '2d', '1c']);
  expect(agents[0].alias).toBeUndefined();
});

test('an agent shows the model that it is calling, or else the last that answered', async () => {
  const [{ agents, inFlight }] = await treesOf(
    [
      { agent: 'a', model: 'old' },
      { agent: 'a', model: 'new' },
      { agent: 'a', model: 'bad', outcome: 'cut' },
    ],
    [{ agent: 'b', model: 'big', effort: 'high', startedAt: 9000 }],
  );
  expect(inFlight).toBe(1);
  expect(agents).toMatchObject([
    { id: 'b', model: 'big', effort: 'high', callingSince: 9000 },
    { id: 'a', model: 'new', callingSince: undefined },
  ]);
});

test('a session at work stands above a newer one that is idle', async () => {
  const trees = await treesOf([{ session: 'old' }, { session: 'new' }], [{ session: 'old' }], 3_600_000);
  expect(trees.map(({ session }) => session)).toEqual(['old', 'new']);
});

test('every call is counted once, whatever the parents are', () => {
  const id = fc.constantFrom('a', 'b', 'c', 'd', undefined);
  return fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ agent: id, parentAgent: id, task: id, usd: fc.nat(9) }), { minLength: 1 }),
      async (rows) => {
        const [{ agents, totals }] = await treesOf(rows);
        const spent = rows.reduce((sum, { usd }) => sum + usd, 0);
        const sum = (parts) => parts.reduce((all, part) => all + part.totals.pricedUsd, 0);
        const [tasks, models] = [agents.filter(({ depth }) => depth === 0), agents.flatMap((agent) => agent.models)];
        expect([totals.pricedUsd, sum(tasks), sum(models)]).toEqual([spent, spent, spent]);
      },
    ),
  );
});
