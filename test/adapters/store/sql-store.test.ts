import { renameSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { dimensionsFor, GROUPINGS, NO_USAGE, usageReport } from '@sonata/domain';
import { FakeStore } from '@sonata/domain/testing';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { right } from 'fp-ts/lib/Either.js';
import { createStore } from '../../../src/adapters/store/sql-store.js';
// Loaded ahead, since jest cannot link a module that several connections import dynamically at once.
import '../../../src/adapters/system/write-file.js';
import { sandbox } from '../../support/use-sandbox.js';

function open(box, state = box.state) {
  const store = createStore({ state });
  box.defer(store.close);
  return store;
}
const startOf = (fields = {}) => ({
  ...{ id: crypto.randomUUID(), requestId: 'r', startedAt: 1000, alias: 'a', route: 'manual' },
  ...{ model: 'm', gateway: 'g', modelId: 'id', passedOver: [], ...fields },
});
const costing = (priced, fields = {}) => ({
  end: {
    outcome: 'answered',
    usage: NO_USAGE,
    isEstimated: false,
    cost: { priced, covered: 0, unpricedTokens: 0 },
    ...fields,
  },
  charges: { day: priced },
});
const holding = (amount) => right({ held: { day: amount }, ifOrphaned: costing(amount, { outcome: 'orphaned' }) });

test('an attempt reads back as it was written, after the ledger is closed and opened', async () => {
  const box = sandbox();
  const start = startOf({
    project: "/it's; DROP TABLE é",
    agent: 'a',
    task: 't',
    effort: 'max',
    passedOver: [{ candidate: 'x', kind: 'cap' }],
  });
  const settlement = costing(9e15, {
    status: 200,
    sentLevel: 'high',
    rates: { input: 0.5 },
    priceSource: 'config',
    isEstimated: true,
  });
  const first = createStore(box);
  await first.settle(start, [], () => settlement);
  await first.close();
  const second = open(box);
  expect((await second.recent({}, 5)).right).toEqual([{ ...start, ...settlement.end }]);
  expect([(await second.taskOf('a')).right, (await second.taskOf('b')).right]).toEqual(['t', undefined]);
});

test('a reservation counts until it is settled, and then only its cost does', async () => {
  const store = open(sandbox());
  const start = startOf();
  const balance = async () => (await store.balances(['day'])).right('day');
  await store.reserve(start, [], () => holding(10));
  expect([await balance(), (await store.inFlight()).right]).toEqual([{ spent: 0, reserved: 10 }, [start]]);
  await store.settle(start, [], () => costing(3));
  expect([await balance(), (await store.inFlight()).right]).toEqual([{ spent: 3, reserved: 0 }, []]);
});

test('connections that race for a new ledger and one cap admit no more than fits', async () => {
  const box = sandbox();
  const stores = Array.from({ length: 4 }, () => open(box));
  const decide = (balances) => (balances('day').reserved < 5 ? holding(1) : { _tag: 'Left', left: 'full' });
  const results = await Promise.all(
    Array.from({ length: 40 }, (_, index) => stores[index % 4].reserve(startOf(), ['day'], decide)),
  );
  expect(results.filter((result) => result._tag === 'Left')).toEqual([]);
  expect(results.filter((result) => result.right === undefined)).toHaveLength(5);
});

test('processes that meet a new ledger together all get to use it', async () => {
  const box = sandbox();
  const runs = await Promise.all(Array.from({ length: 6 }, () => box.run(['usage'])));
  expect(runs.map(({ stderr }) => stderr).join('')).toBe('');
});

test('a ledger that is damaged or newer is named and left alone, and is used once mended', async () => {
  const box = sandbox();
  const path = `${box.state}/ledger.db`;
  box.write(path, 'not a database, but long enough to hold a header');
  const store = open(box);
  expect((await store.balances([])).left.message).toMatch(
    /ledger\.db cannot be used: file is not a database\. Restore it/,
  );
  expect(box.read(path)).toMatch(/^not a database/);
  box.write(path, '');
  expect((await store.balances([]))._tag).toBe('Right');

  new Database(path).exec("insert into knex_migrations (name, batch) values ('999-future', 2)").close();
  expect((await open(box).balances([])).left.message).toMatch(/a newer sonata wrote it/);
});

test('a row that could not be written is written later, at the latest on closing', async () => {
  const box = sandbox();
  box.write(`${box.state}/ledger.db`, 'not a database, but long enough to hold a header');
  const store = createStore(box);
  expect((await store.settle(startOf(), [], () => costing(3)))._tag).toBe('Left');
  box.write(`${box.state}/ledger.db`, '');
  await store.close();
  expect((await open(box).balances(['day'])).right('day').spent).toBe(3);
});

test('rows follow the path when the ledger is moved aside', async () => {
  const box = sandbox();
  const store = open(box);
  await store.settle(startOf(), [], () => costing(1));
  renameSync(box.state, `${box.state}-old`);
  await Promise.all([2, 4].map((amount) => store.settle(startOf(), [], () => costing(amount))));
  expect((await open(box).balances(['day'])).right('day').spent).toBe(6);
});

test('any grouping sums to the total, and agrees with the ledger in memory', async () => {
  const box = sandbox();
  const name = fc.constantFrom('a', 'b', 'c');
  const maybe = fc.option(name, { nil: undefined });
  const amount = fc.nat(1e9);
  const start = fc.record({
    ...{ startedAt: fc.nat(3e8), model: name, gateway: name, role: maybe, tier: maybe, effort: maybe, route: name },
    ...{ session: maybe, project: maybe, task: maybe, agent: maybe, parentAgent: maybe, sessionModel: maybe },
  });
  const end = fc.record({
    outcome: fc.constantFrom('answered', 'cut'),
    isEstimated: fc.boolean(),
    usage: fc.record({ input: amount, cacheRead: amount, cacheWrite: amount, output: amount, reasoning: amount }),
    cost: fc.record({ priced: amount, covered: amount, unpricedTokens: amount }),
  });
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(start, end), { maxLength: 30, size: 'max' }), async (rows) => {
      const stores = [open(box, box.path(`state-${run++}`)), new FakeStore()];
      for (const store of stores)
        for (const [fields, end] of rows) await store.settle(startOf(fields), [], () => ({ end, charges: {} }));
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
    { numRuns: 20 },
  );
});
