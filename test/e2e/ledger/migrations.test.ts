import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { holding, open, startOf } from '../../adapters/store/ledger.js';
import { ROOT } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';

/** The released ledger, and a connection such as its router has. */
function released() {
  const box = sandbox();
  mkdirSync(box.state, { recursive: true });
  const old = new Database(`${box.state}/ledger.db`);
  box.defer(() => old.close());
  old.pragma('journal_mode = wal');
  old.exec(readFileSync(`${ROOT}/fixtures/ledger-002.sql`, 'utf8'));
  return { box, old };
}

// What that release reported of the calls that had ended.
const ENDED = { requests: 5, failedAttempts: 1, pricedUsd: 0.0228, coveredUsd: 0.0228, unpricedTokens: 10_200 };
// Its call in flight: 12 fresh and 12 cached tokens, and 500 of output where it had recorded 32,000.
const LIKELY = 12 * 3000 + 12 * 300 + 500 * 15_000;

test('a ledger at migration 002 opens whole, with its dead call at a likely figure, and can be folded', async () => {
  const { box, old } = released();
  const rows = old.prepare('select * from attempts').all();
  const usage = await box.json(['usage', '--since', 'all', '--by', 'route']);
  expect(usage).toMatchObject({
    total: { ...ENDED, failedAttempts: 2, estimatedAttempts: 1, pricedUsd: (22_800_000 + LIKELY) / 1e9 },
    classifier: { decisions: 1, inputTokens: 50 },
  });
  expect(old.prepare('select * from attempts limit ?').all(rows.length)).toMatchObject(rows);

  const store = open(box);
  const accounts = ['day 2026-06-01', 'task a1', 'task a5', 'plan 2026-06 second'];
  expect(accounts.map((await store.balances(accounts)).right)).toEqual(
    [22_800_000 + LIKELY, 11_400_000, LIKELY, 22_800_000].map((spent) => ({ spent, reserved: 0 })),
  );
  expect((await store.decisionOf('code session-1 a2')).right).toMatchObject({ tier: 'simple', confidence: 0.83 });

  expect((await store.fold(Date.UTC(2026, 5, 2))).right.calls).toBe(rows.length + 1);
  expect(await box.json(['usage', '--since', 'all', '--by', 'route'])).toEqual(usage);
});

test('a process from before the migration keeps its call, and can go on writing', async () => {
  const { box, old } = released();
  old.prepare('update pending set pid = ?, started_at = ?').run(process.ppid, Date.now());
  const columns = (table) => old.pragma(`table_info(${table})`).flatMap(({ name }) => (name === 'seq' ? [] : name));
  const writes = ['pending', 'attempts'].map((table) =>
    old.prepare(`insert into ${table} (${columns(table)}) select ${columns(table)} from ${table} limit 1`),
  );
  expect((await box.json(['usage', '--since', 'all'])).total).toMatchObject(ENDED);
  const store = open(box);
  expect((await store.balances(['task a5'])).right('task a5')).toEqual({ spent: 0, reserved: 480_255_000 });
  expect(writes.map((write) => write.run().changes)).toEqual([1, 1]);

  // It judges our reservations by their pid.
  await store.reserve(startOf(), [], () => holding(1));
  expect(process.kill(old.prepare('select pid from pending where lease is not null').pluck().get(), 0)).toBe(true);
});
