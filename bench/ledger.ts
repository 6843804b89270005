// A week of these rows has 125,000 calls in about 4,200 tasks. Reports read summaries, so their time grows with the
// agents in their period. The cap check reads a running total and the calls in flight, and never the rows.
import Database from 'better-sqlite3';
import { right } from 'fp-ts/lib/Either.js';
import { createStore } from '../src/adapters/store/sql-store.js';
import { NO_USAGE, type AttemptStart, type Settlement } from '../src/domain/index.js';
import { DAY_MS, dayOf } from '../src/domain/money/amounts.js';
import type { Sandbox } from '../test/support/sandbox.js';
import { inTurns, type Figure } from './measure.js';

const ROWS = 1_000_000;
const DAYS = 56;

/** Eight weeks of heavy use: 30 calls a task, 20 tasks a session, and an account for each task. */
const FILL = `
  with recursive calls(n) as (select 1 union all select n + 1 from calls where n < ${ROWS}),
    timed as (select n, $start + n * ${Math.floor((DAYS * DAY_MS) / ROWS)} as at, 'agent-' || (n / 30) as agent from calls)
  insert into attempts (id, request_id, day, started_at, project, session, agent, task, alias, role, tier, route, model,
    gateway, model_id, effort, session_model, outcome, status, input, cache_read, cache_write, output, reasoning,
    unpriced_tokens, priced, covered, estimated, rates, price_source)
  select hex(randomblob(18)), hex(randomblob(18)), date(at / 1000, 'unixepoch'), at, '/projects/' || (n / 600 % 9),
    'session-' || (n / 600), agent, agent, 'sonata-code-simple', 'code', 'simple', 'manual', 'model-' || (n / 30 % 6),
    'gateway', 'id', 'high', 'claude-main', iif(n % 25, 'answered', 'cut'), 200, 2000, 30000, 0, 400, 100,
    0, 1500000, 0, 0, '{"input":0.3,"cachedInput":0.03,"cacheWrite":0.3,"output":1.2}', 'catalog'
  from timed`;

/** Adds a million rows to a ledger that exists. */
export function fillLedger(box: Sandbox): void {
  const database = new Database(`${box.state}/ledger.db`);
  database.prepare(FILL).run({ start: Date.now() - DAYS * DAY_MS });
  database.exec(
    `insert into balances select 'task ' || task, sum(priced) from attempts where task is not null group by task`,
  );
  database.pragma('wal_checkpoint(truncate)');
  database.close();
}

const TODAY = `day ${dayOf(Date.now())}`;
const SETTLEMENT: Settlement = {
  end: { outcome: 'answered', usage: NO_USAGE, isEstimated: false, cost: { priced: 1, covered: 0, unpricedTokens: 0 } },
  charges: { [TODAY]: 1 },
};

/** Checks the cap, reserves and settles, as each call does. */
function meteredCall(box: Sandbox, state: string): () => Promise<void> {
  const store = createStore({ state });
  box.defer(() => store.close());
  return async () => {
    const names = { requestId: 'r', alias: 'a', model: 'm', gateway: 'g', modelId: 'id' };
    const start: AttemptStart = {
      ...names,
      id: crypto.randomUUID(),
      startedAt: Date.now(),
      route: 'model',
      passedOver: [],
    };
    const results = [
      await store.reserve(start, [TODAY], () => right({ held: SETTLEMENT.charges, ifOrphaned: SETTLEMENT })),
      await store.settle(start, [], () => SETTLEMENT),
    ];
    for (const result of results) if (result._tag === 'Left') throw new Error(result.left.message);
  };
}

export async function ledgerFigures(box: Sandbox): Promise<Figure[]> {
  const [full, empty] = [meteredCall(box, box.state), meteredCall(box, box.path('empty'))];
  await full();
  fillLedger(box);

  const [byModel = 0, byTask = 0] = await inTurns(
    5,
    () => box.sonata(['usage']),
    () => box.sonata(['usage', '--by', 'task']),
  );
  const [value = 0, baseline] = await inTurns(2000, full, empty);
  return [
    { name: 'Cap check and row, a million rows against none', unit: 'ms', value, baseline, target: 1.1 },
    { name: "A week's usage by model, of a million rows", unit: 'ms', value: byModel, target: 1000 },
    { name: "A week's usage by task, of a million rows", unit: 'ms', value: byTask, target: 1000 },
  ];
}
