import { renameSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { createStore } from '../../../src/adapters/store/sql-store.js';
import { sandbox } from '../../support/use-sandbox.js';
import { costing, holding, open, startOf } from './ledger.js';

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
