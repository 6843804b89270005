import { expect, test } from '@jest/globals';
import { dimensionsFor, GROUPINGS, usageReport } from '@sonata/domain';
import { FakePorts, FakeStore } from '@sonata/domain/testing';
import fc from 'fast-check';
import { DAY_MS } from '../../../src/domain/money/amounts.js';
import { OBSERVED_DAYS, OBSERVED_DIMENSIONS } from '../../../src/app/agents/track-record.js';
import { foldLedger } from '../../../src/app/reports/fold-ledger.js';
import { reportSpend } from '../../../src/app/reports/report-spend.js';
import { reportUsage } from '../../../src/app/reports/report-usage.js';
import { TREE_DIMENSIONS } from '../../../src/app/reports/session-trees.js';
import { sandbox } from '../../support/use-sandbox.js';
import { open, startOf } from './ledger.js';
import { runs } from '../../support/runs.js';

const name = fc.constantFrom('a', 'b', 'c');
const maybe = fc.option(name, { nil: undefined });
const amount = fc.nat(1e9);
const whose = fc.record({
  ...{ model: name, gateway: name, role: maybe, tier: maybe, effort: maybe, route: name, alias: name },
  ...{ session: maybe, task: maybe, agent: maybe, parentAgent: maybe, sessionModel: maybe },
  project: fc.constantFrom('/a', '/b', undefined),
});
const end = fc.record({
  outcome: fc.constantFrom('answered', 'cut'),
  isEstimated: fc.boolean(),
  durationMs: fc.option(fc.nat(1e8), { nil: undefined }),
  usage: fc.record({ input: amount, cacheRead: amount, cacheWrite: amount, output: amount, reasoning: amount }),
  cost: fc.record({
    priced: amount,
    covered: amount,
    unpricedTokens: fc.oneof({ weight: 4, arbitrary: fc.constant(0) }, amount),
  }),
});

/** A few agents' calls, so that some share a day and every dimension. */
const calls = (startedAt) =>
  fc
    .array(fc.tuple(whose, fc.array(fc.tuple(startedAt, end), { maxLength: 8, size: 'max' })), { maxLength: 8 })
    .map((agents) => agents.flatMap(([by, own]) => own.map(([at, end]) => [startOf({ ...by, startedAt: at }), end])));

async function record(store, rows) {
  for (const [start, end] of rows) await store.settle(start, [], () => ({ end, charges: {} }));
}

test('any grouping sums to the total, and agrees with the ledger in memory', async () => {
  const box = sandbox();
  let run = 0;
  await fc.assert(
    fc.asyncProperty(calls(fc.nat(3e8)), async (rows) => {
      const stores = [open(box, { state: box.path(`state-${run++}`) }), new FakeStore()];
      for (const store of stores) await record(store, rows);
      for (const by of GROUPINGS) {
        const [real, fake] = await Promise.all(
          stores.map(async (store) => usageReport((await store.groups({}, dimensionsFor(by))).right, by, undefined)),
        );
        expect(real.total).toEqual(fake.total);
        expect(real.total.pricedUsd).toBe(rows.reduce((sum, [, { cost }]) => sum + cost.priced, 0) / 1e9);
        for (const field of ['requests', 'failedAttempts', 'pricedUsd', 'coveredUsd', 'unpricedTokens', 'outputTokens'])
          expect(real.rows.reduce((sum, row) => sum + row[field], 0)).toBeCloseTo(real.total[field], 9);
      }
    }),
    { numRuns: runs(20) },
  );
});

test('whole tasks are those of the ledger in memory', async () => {
  const box = sandbox();
  let [run, found] = [0, 0];
  const inOrder = (tasks) =>
    tasks.toSorted(
      (a, b) => a.priced - b.priced || a.covered - b.covered || JSON.stringify(a).localeCompare(JSON.stringify(b)),
    );
  await fc.assert(
    fc.asyncProperty(calls(fc.nat(3e8)), async (rows) => {
      const stores = [open(box, { state: box.path(`state-${run++}`) }), new FakeStore()];
      for (const store of stores) await record(store, rows);
      const [real, fake] = await Promise.all(stores.map(async (store) => inOrder((await store.wholeTasks({})).right)));
      expect(real).toEqual(fake);
      found += real.length;
    }),
    { numRuns: runs(30) },
  );
  expect(found).toBeGreaterThan(0);
});

test('folding changes no report, for any period, grouping and filter', async () => {
  const box = sandbox();
  const fakes = new FakePorts();
  fakes.catalog.list('anthropic', undefined, { a: { price: { input: 3.3333, output: 15.0007, longContext: [] } } });
  const now = fakes.clock.now();
  const hoursAgo = fc.integer({ min: 28 * 24, max: 35 * 24 });
  const query = fc.record({
    since: fc.oneof(
      hoursAgo.map((hours) => `${hours}h`),
      fc.constantFrom('all', '2029-12-13'),
    ),
    directory: fc.constantFrom(undefined, '/a'),
    session: fc.constantFrom(undefined, '', 'a'),
  });
  const startedAt = hoursAgo.map((hours) => now - hours * 3_600_000);
  const ages = fc.array(fc.integer({ min: 30, max: 34 }), { minLength: 1, maxLength: 2 });
  let [run, folded] = [0, 0];
  await fc.assert(
    fc.asyncProperty(calls(startedAt), fc.tuple(query, query, query), ages, async (rows, queries, folds) => {
      const ports = { ...fakes, store: open(box, { state: box.path(`state-${run++}`) }) };
      await record(ports.store, rows);
      const reports = () =>
        Promise.all([
          ...queries.flatMap((fields) => GROUPINGS.map((by) => reportUsage(ports, { ...fields, by }))),
          reportSpend(ports, '/a', '33d'),
          ports.store.groups({ since: now - OBSERVED_DAYS * DAY_MS }, OBSERVED_DIMENSIONS),
          ports.store.wholeTasks({}),
          ports.store.groups({}, TREE_DIMENSIONS),
        ]);
      const before = await reports();
      expect(before.filter(({ _tag }) => _tag === 'Left')).toEqual([]);
      for (const days of folds) folded += (await foldLedger(ports, days)).right.calls;
      expect(await reports()).toEqual(before);
    }),
    { numRuns: runs(20) },
  );
  expect(folded).toBeGreaterThan(0);
});
