import { expect, test } from '@jest/globals';
import { FakePorts } from '@sonata/domain/testing';
import fc from 'fast-check';
import { right } from 'fp-ts/lib/Either.js';
import { listWithTrials } from '../../../src/app/agents/list-with-trials.js';
import { fail } from '../../../src/ports/problem.js';
import { FakeOutcomes } from '../../fakes/outcomes.js';
import { tried } from '../../support/tried.js';

const TIERS = ['simple', 'normal', 'complex'];

async function listed(saved, outcomes, { config = {}, find = async () => right({ id: 'here' }) } = {}) {
  const ports = { ...new FakePorts(), outcomes: new FakeOutcomes(), repositories: { find } };
  ports.configFiles.setMachine({
    native: { gateways: { acme: { base_url: 'http://127.0.0.1:9/v1' } } },
    models: Object.fromEntries(['a', 'b', 'c', 'new'].map((id) => [id, { gateway: 'acme', id }])),
    tiers: { code: Object.fromEntries(TIERS.map((tier) => [tier, saved.split(' ')])) },
    ...config,
  });
  for (const outcome of outcomes.flat()) await ports.outcomes.record(outcome);
  const { trials, agents } = (await listWithTrials(ports, '/project')).right;
  const orders = TIERS.map((tier) => trials?.suggestions.find((list) => list.tier === tier)?.order.join(' ') ?? saved);
  return {
    trials,
    agents,
    orders,
    frontier: trials?.candidates.filter((each) => each.isOnFrontier).map(({ key }) => key),
  };
}

test.each([
  ['a small difference moves nothing', 'a b', ['+++++++---', 1], ['++++++++--', 0.8], ['a b', 'a b', 'a b']],
  ['two tasks move nothing', 'a b', ['--', 1], ['++', 0.01], ['a b', 'a b', 'a b']],
  ['an equal at a tenth of the cost leads all but complex', 'a b', ['++++-', 1], ['++++-', 0.1], ['b a', 'b a', 'a b']],
  ['a weaker bargain leads only simple', 'a b', ['+'.repeat(12), 5], ['++++++------', 0.1], ['b a', 'a b', 'a b']],
  [
    'a stronger one passes a bargain, except in simple',
    'b a',
    ['+'.repeat(12), 5],
    ['++++++------', 0.1],
    ['b a', 'a b', 'a b'],
  ],
  ['one that rarely solves is no bargain', 'b a', ['+'.repeat(10), 5], ['+---------', 0.001], ['a b', 'a b', 'a b']],
  ['one that solved nothing goes last', 'b new a', ['+++--', 5], ['-----', 0.001], Array(3).fill('a new b')],
  ['it falls behind the untried too', 'b new', ['+++--', 5], ['-----', 0.001], Array(3).fill('new b')],
  ['tasks that nobody solved move nothing', 'a new b', ['-----', 5], ['-----', 0.001], Array(3).fill('a new b')],
  ['the untried keep their places', 'new a c b', ['+-------', 1], ['++++++++', 1], Array(3).fill('new b c a')],
  ['only shared tasks count', 'a b', ['+++--------', 1], ['+++        ++++++++', 1], ['a b', 'a b', 'a b']],
])('%s', async (_, saved, a, b, orders) => {
  expect((await listed(saved, [tried('a', ...a), tried('b', ...b)])).orders).toEqual(orders);
});

test('a model of unpriced or unknown cost is not taken for a cheap one, and an avoided gateway is not promoted', async () => {
  const unpriced = tried('b', '+++++', 0, { cost: { priced: 1, covered: 0, unpricedTokens: 900 } });
  expect(await listed('a b', [tried('a', '+++++', 1), unpriced])).toMatchObject({
    trials: { suggestions: [] },
    frontier: ['a'],
  });
  const unknown = tried('b', '+++++', 0.01, { isCostUnknown: true });
  expect(await listed('a b', [tried('a', '+++++', 1), unknown])).toMatchObject({
    trials: { suggestions: [] },
    frontier: ['a'],
  });
  const config = { avoid_gateways: ['acme'] };
  expect((await listed('a b', [tried('a', '+++++', 1), tried('b', '+++++', 0.1)], { config })).orders[0]).toBe('a b');
});

test('a harness-only model keeps its place among those that the router serves, and is ranked among its like', async () => {
  const models = {
    ...Object.fromEntries(['a', 'b'].map((id) => [id, { gateway: 'acme', id }])),
    ...Object.fromEntries(['x', 'y'].map((id) => [id, { harness: 'codex', id }])),
  };
  const outcomes = [
    ...[tried('a', '--------', 1), tried('b', '++++----', 1)],
    ...[tried('x', '++++++++', 0.1, { gateway: 'codex' }), tried('y', '--------', 1, { gateway: 'codex' })],
  ];
  const orderOf = async (saved) => (await listed(saved, outcomes, { config: { models } })).orders[0];
  expect(await Promise.all(['a b x', 'a x', 'y x'].map(orderOf))).toEqual(['b a x', 'a x', 'x y']);
});

test("the ledger's advice neither rivals nor undoes the trials' order, and stands where they do not object", async () => {
  const now = { at: new FakePorts().clock.now() };
  const checks = (model, results) => tried(model, results, 1, { ...now, source: 'check', trial: undefined });
  const outcomes = [
    ...[tried('a', '++++-', 1, now), tried('b', '++++-', 0.1, now)],
    ...[checks('a', '+'.repeat(30)), checks('b', '-'.repeat(30))],
  ];
  const config = { tiers: { code: { simple: ['b', 'a'], normal: ['a', 'b'], complex: ['b', 'a'] } } };
  const { agents, trials } = await listed('', outcomes, { config });
  expect(trials.suggestions).toMatchObject([{ tier: 'normal', order: ['b', 'a'] }]);
  expect(agents.map(({ advice }) => advice?.order)).toEqual([undefined, undefined, ['a', 'b']]);
  expect(agents[0].contradictions).toMatchObject([{ above: 'b', below: 'a' }]);
});

test('the frontier leaves out what is outdone on shared tasks, and what solved nothing', async () => {
  const outcomes = [
    tried('a', '++++', 2),
    tried('b', '++--', 1),
    tried('c', '++--+++++', 1.5),
    tried('new', '----', 0.1),
  ];
  expect(await listed('a b', outcomes)).toMatchObject({ frontier: ['a', 'b'], trials: { hasSameTasks: false } });
});

test('a result follows its model and effort, and not its key', async () => {
  const { trials } = await listed('a@default b c@high', [
    tried('renamed', '++', 1, { modelId: 'a' }),
    tried('b', '++', 1, { modelId: 'what b once named' }),
    tried('c', '+-', 1, { effort: 'low' }),
  ]);
  expect(trials.candidates).toMatchObject([
    { key: 'a@default', solved: 2, tasks: 2, costPerSolved: { pricedUsd: 1 }, meanDurationMs: 40_000 },
    { key: 'c@low', solved: 1, costPerSolved: { pricedUsd: 2 }, costPerTaskUsd: 1 },
  ]);
});

test("another repository's trials do not show, nor any outside git, and with none git is not asked", async () => {
  const found = [
    await listed('a', [tried('a', '++', 1, { repository: 'there' })]),
    await listed('a', [tried('a', '++', 1)], { find: async () => fail('not-found', 'no checkout') }),
    await listed('a', [], { find: () => Promise.reject(new Error('git was asked')) }),
  ];
  expect(found.map(({ trials }) => trials)).toEqual([undefined, undefined, undefined]);
});

test('a suggested order keeps every candidate, and once adopted it stands', async () => {
  const trial = fc.tuple(
    fc.string({ unit: fc.constantFrom(...'++- '), minLength: 14, maxLength: 14 }),
    fc.constantFrom(0, 0.1, 1, 9),
  );
  const property = fc.asyncProperty(trial, trial, trial, async (a, b, c) => {
    const outcomes = [tried('a', ...a), tried('b', ...b), tried('c', ...c)];
    for (const [tier, order] of (await listed('a new b c', outcomes)).orders.entries()) {
      expect(order.split(' ').sort()).toEqual(['a', 'b', 'c', 'new']);
      expect((await listed(order, outcomes)).orders[tier]).toBe(order);
    }
  });
  await fc.assert(property, { numRuns: 20 });
});
