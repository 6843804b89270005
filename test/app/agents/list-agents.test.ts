import { expect, test } from '@jest/globals';
import { FakePorts } from '@sonata/domain/testing';
import fc from 'fast-check';
import { agentsView } from '../../../src/adapters/cli/views/agents.js';
import { listAgents } from '../../../src/app/agents/list-agents.js';
import { FakeOutcomes, outcomeOf } from '../../fakes/outcomes.js';
import { ledgerRow } from '../../support/ledger-rows.js';

const times = (count, fields) => Array.from({ length: count }, () => fields);
const failing = (model, failed, calls) => [
  ...times(failed, { model, outcome: 'cut' }),
  ...times(calls - failed, { model }),
];

async function listed(rows, prepare = (_ports) => {}) {
  const ports = Object.assign(new FakePorts(), { outcomes: new FakeOutcomes() });
  ports.configFiles.setMachine({
    native: { gateways: { acme: { base_url: 'http://127.0.0.1:9/v1' } } },
    models: {
      flash: { gateway: 'acme', id: 'flash' },
      big: { gateway: 'acme', id: 'big' },
      new: { gateway: 'acme', id: 'new' },
      top: { gateway: 'acme', id: 'top' },
      kimi: { harness: 'codex', id: 'kimi' },
    },
    tiers: {
      code: {
        simple: ['flash', 'big', 'kimi'],
        complex: ['flash', 'big'],
        normal: ['kimi', 'flash', 'new', 'big', 'top'],
      },
    },
  });
  ports.store.attempts.push(...rows.map((row) => ledgerRow({ startedAt: ports.clock.now(), ...row })));
  prepare(ports);
  const agents = (await listAgents(ports, '/project')).right;
  const [simple, normal, complex] = agents;
  const text = agentsView(agents, { paint: (_, words) => words });
  return { simple, normal, complex, text, observed: simple.candidates.map(({ observed }) => observed) };
}

test('a candidate shows its cost per task, latency, cache hits and failures, with the sample', async () => {
  const { observed, text } = await listed([
    { agent: 'a', usd: 1, durationMs: 1000, usage: { input: 100, cacheRead: 100 } },
    { agent: 'a', usd: 1, durationMs: 60_000, outcome: 'stall', usage: { input: 5000 } },
    { agent: 'a', usd: 1, durationMs: 2000, usage: { cacheRead: 200 } },
    { agent: 'b', usd: 1, durationMs: 6000 },
  ]);
  expect(observed).toEqual([
    {
      calls: 4,
      failureRate: 0.25,
      latencyMs: 3000,
      cacheHitRate: 0.75,
      tasks: 2,
      pricedUsdPerTask: 2,
      coveredUsdPerTask: 0,
    },
    undefined,
    undefined,
  ]);
  expect(text).toMatch(
    /1\. flash .*\n +yours: \$2\.00 per task \(2 tasks\), 3\.0 s per call, 75% cached, 25% failed \(4 calls\)\n +2\. big/,
  );
});

test.each([
  ['the same key at another gateway', { gateway: 'other' }],
  ['another effort', { effort: 'high' }],
  ['a call of over 30 days ago', { startedAt: 0 }],
  ['a call that the client dropped', { outcome: 'abandoned' }],
  ['a conversation that was too long', { outcome: 'overflow' }],
])('%s does not count', async (_, row) => expect((await listed([row])).observed[0]).toBeUndefined());

test('a shared task and an unpriced one have no cost per task, and covered work stays apart', async () => {
  const { observed } = await listed([
    { agent: 'shared', usd: 9 },
    { agent: 'shared', model: 'big', usd: 9 },
    { unpricedTokens: 5 },
    { model: 'big', covered: 3 },
  ]);
  expect(observed[0]).toMatchObject({ calls: 2, tasks: 0, pricedUsdPerTask: undefined });
  expect(observed[1]).toMatchObject({ tasks: 1, pricedUsdPerTask: 0, coveredUsdPerTask: 3 });
});

test('a harness claims no failure rate and no latency', async () => {
  const { observed } = await listed([
    { model: 'kimi', gateway: 'codex', route: 'dispatch', durationMs: undefined, usd: 2 },
  ]);
  expect(observed[2]).toEqual({ calls: 1, tasks: 1, pricedUsdPerTask: 2, coveredUsdPerTask: 0 });
});

test('a candidate that clearly fails more than a later one contradicts the order', async () => {
  const { simple, text } = await listed([...failing('flash', 15, 30), ...failing('big', 0, 30)]);
  expect(simple.contradictions).toMatchObject([{ kind: 'failures', above: 'flash', below: 'big' }]);
  expect(text).toContain('! flash failed 50% of 30 calls, but is tried before big, which failed 0% of 30.');
});

const cheapBig = times(10, { model: 'big', usd: 1 });

test("a candidate that costs over twice a later one's contradicts the order of that agent alone", async () => {
  const { simple, complex } = await listed([...times(10, { usd: 3 }), ...cheapBig]);
  expect(simple.contradictions).toMatchObject([{ kind: 'cost', above: 'flash', below: 'big' }]);
  expect(complex.contradictions).toBeUndefined();
});

test.each([
  [60, undefined],
  [70, [{ kind: 'cost' }]],
])('outside the simple tier the cheaper one must score as high: %d against 70', async (score, wanted) => {
  const rows = [...times(10, { usd: 3 }), ...cheapBig].map((row) => ({ ...row, tier: 'complex' }));
  const { complex } = await listed(rows, ({ catalog }) =>
    catalog.score([
      { model: 'flash', effort: 'default', score: 70 },
      { model: 'big', effort: 'default', score },
    ]),
  );
  expect(complex.contradictions?.map(({ kind }) => ({ kind }))).toEqual(wanted);
});

test.each([
  ['a difference that chance explains', [...failing('flash', 9, 30), ...failing('big', 3, 30)]],
  ['a sure but small difference', [...failing('flash', 50, 500), ...failing('big', 0, 500)]],
  ['an order that the ledger agrees with', [...failing('flash', 0, 30), ...failing('big', 15, 30)]],
  ['one runaway task', [...times(9, { usd: 1 }), { usd: 500 }, ...cheapBig]],
  ['subscription work', [...times(10, { usd: 3 }), ...times(10, { model: 'big', covered: 1 })]],
  ["another tier's tasks", [...times(10, { usd: 3, tier: 'complex' }), ...cheapBig]],
  ['a cheaper one that keeps failing', [...times(30, { usd: 3 }), ...failing('big', 15, 30)]],
])('%s contradicts nothing', async (_, rows) => expect((await listed(rows)).simple.contradictions).toBeUndefined());

test('a small sample contradicts nothing, whatever it holds', () => {
  const rows = (model, maxLength) =>
    fc.array(fc.record({ model: fc.constant(model), usd: fc.nat(99), outcome: fc.constantFrom('answered', 'cut') }), {
      maxLength,
    });
  return fc.assert(
    fc.asyncProperty(rows('flash', 9), async (few) => {
      expect((await listed([...few, ...times(100, { model: 'big' })])).simple.contradictions).toBeUndefined();
    }),
  );
});

test('a broken ledger leaves the listing whole, and says why the figures are missing', async () => {
  const { simple, text } = await listed([{}], ({ store }) => (store.fault = 'The ledger is damaged.'));
  expect(simple.candidates).toHaveLength(3);
  expect(text).toContain('Your own figures are left out. The ledger is damaged.');
});

const judged = (model, passed, tasks, fields = {}) =>
  Array.from({ length: tasks }, (_, task) => ({
    gateway: 'acme',
    modelId: model,
    hasPassed: task < passed,
    ...fields,
  }));
const withOutcomes = (all, rows = []) =>
  listed(rows, ({ clock, outcomes }) =>
    all.forEach((each) => outcomes.record(outcomeOf({ at: clock.now(), ...each }))),
  );
const costing = (priced, covered = 0, unpricedTokens = 0) => ({
  cost: { priced: priced * 1e9, covered: covered * 1e9, unpricedTokens },
});

test("the figures lead with the role's passed tasks and what each cost, failed ones included", async () => {
  const { text, observed } = await withOutcomes(
    [
      ...judged('flash', 1, 2, costing(1)),
      ...judged('flash', 1, 1, { source: 'review', ...costing(0, 3) }),
      ...judged('flash', 0, 1, { source: 'trial', ...costing(0, 0, 800) }),
      ...judged('flash', 0, 5, { role: 'plan' }),
      ...judged('flash', 0, 5, { at: 0 }),
      ...judged('big', 0, 2, costing(1)),
    ],
    [{ usd: 1 }],
  );
  expect(observed[0].passes).toMatchObject([
    { role: 'code', tasks: 4, passed: 2, perPassedTask: { pricedUsd: 1, coveredUsd: 1.5, unpricedTokens: 400 } },
    { role: 'plan', tasks: 5, passed: 0 },
  ]);
  expect(text).toMatch(
    /yours: passed 50% of 4 tasks \(2 by check, 1 by trial, 1 by review\), \$1\.00.*\$1\.50 sub, 400 unpriced per passed task\n +\$1\.00 per task/,
  );
  expect(text).toContain('yours: passed 0% of 2 tasks (2 by check)\n');
});

test('advice covers the whole order, moves no unknown candidate, and names none that the router skips', async () => {
  const { normal, text } = await withOutcomes([
    ...judged('flash', 4, 40),
    ...judged('big', 20, 40),
    ...judged('top', 38, 40),
    ...judged('kimi', 40, 40, { gateway: 'codex' }),
  ]);
  expect(normal.advice.order).toEqual(['top', 'new', 'big', 'flash']);
  expect(text).toContain('! flash passed 10% of 40 tasks, but is tried before big, which passed 50% of 40 tasks.');
  expect(text).toContain('Your own figures suggest: top, new, big, flash.');
});

test.each([
  ['a small sample', [...judged('flash', 0, 4), ...judged('big', 40, 40)]],
  ['a gap that chance explains', [...judged('flash', 4, 10), ...judged('big', 8, 10)]],
  ["another tier's work", [...judged('flash', 0, 20, { tier: 'complex' }), ...judged('big', 20, 20)]],
  ["another role's work", [...judged('flash', 0, 20, { role: 'plan' }), ...judged('big', 20, 20)]],
])('%s gives no advice', async (_, outcomes) => {
  const { contradictions, advice } = (await withOutcomes(outcomes)).simple;
  expect([contradictions, advice]).toEqual([undefined, undefined]);
});

test.each([
  [judged('big', 0, 2), undefined],
  [[...judged('big', 6, 10), ...judged('flash', 8, 10)], undefined],
  [
    [...judged('big', 8, 10), ...judged('flash', 8, 10)],
    ['big', 'flash'],
  ],
])('a cheap and reliable model is favoured only if its work is no worse: %#', async (outcomes, order) => {
  const rows = [...failing('flash', 15, 30).map((row) => ({ ...row, usd: 3 })), ...times(30, { model: 'big', usd: 1 })];
  expect((await withOutcomes(outcomes, rows)).simple.advice?.order).toEqual(order);
});

test('one that has passed nothing is advised against, though the next has had no work', async () => {
  const { simple, text } = await withOutcomes(judged('flash', 0, 5));
  expect(simple.advice.order).toEqual(['big', 'flash']);
  expect(text).toContain('flash passed 0% of 5 tasks, but is tried before big, which has had no such work judged.');
  expect((await withOutcomes([...judged('flash', 0, 5), ...judged('big', 0, 1)])).simple.advice).toBeUndefined();
});

test('work whose cost is unknown is not shown as free', async () => {
  const { text } = await withOutcomes(judged('flash', 2, 2, { isCostUnknown: true }));
  expect(text).toContain('yours: passed 100% of 2 tasks (2 by check)\n');
});

test('with prices and no scores, a place is marked as unscored, beside its price', async () => {
  const { text } = await listed([], ({ configFiles }) =>
    configFiles.setMachine({
      native: { gateways: { acme: { base_url: 'http://127.0.0.1:9/v1' } } },
      models: { flash: { gateway: 'acme', id: 'flash', price: { input: 1, output: 2 } } },
      tiers: { code: { simple: ['flash'], complex: ['flash'] } },
    }),
  );
  expect(text).toMatch(/1\. flash .* unscored +\$[\d.]+\/task/);
});
