import { describe, expect, test } from '@jest/globals';
import { Bill, NO_USAGE, toUsd } from '@sonata/domain';
import { fails, says } from '@sonata/domain/testing';
import fc from 'fast-check';
import { keepCatalogFresh } from '../../../src/app/catalog/refresh-catalog.js';
import { reportUsage } from '../../../src/app/reports/report-usage.js';
import { spendToday } from '../../../src/app/reports/spend-today.js';
import { configOf, fakeRouter } from './fake-router.js';
import { runs } from '../../support/runs.js';

// A reply of 1,000 tokens costs one dollar.
const DOLLAR = { price: { input: 0, output: 1000 } };
const PLAN = { ...DOLLAR, gatewayKeys: { billing: 'subscription' } };
const writes = (output, ending = {}) => says('ok', { usage: { ...NO_USAGE, input: 100, output }, ...ending });
const listed = (input, output, longContext = []) => ({ price: { input, output, longContext } });
const total = (store, kind = 'priced') => toUsd(store.attempts.reduce((sum, { cost }) => sum + cost[kind], 0));
const HOUR = 3_600_000;

function capped(budget, models = { first: DOLLAR }) {
  const world = fakeRouter(models, { budget });
  for (const name of Object.keys(models)) world.gateways.script(name, writes(1000));
  return world;
}

describe('prices', () => {
  async function rowOf(model, reply = writes(1_000_000)) {
    const { ask, gateways, catalog, store } = fakeRouter({ first: model });
    catalog.list('host', 'https://first.example/v1', {
      first: listed(0, 4, [{ above: 200_000, input: 0, output: 8 }]),
    });
    catalog.list('vendor', undefined, { 'vendor/First': listed(0, 3) });
    gateways.script('first', reply);
    await ask();
    return store.attempts[0];
  }
  const gatewayPrice = { price: { input: 0, output: 2 }, pricing_provider: 'vendor' };

  test.each([
    ["the model's price", { price: { input: 0, output: 1 }, gatewayKeys: gatewayPrice }, 1],
    ["the gateway's price", { gatewayKeys: gatewayPrice }, 2],
    ['the pricing provider', { gatewayKeys: { pricing_provider: ['absent', 'vendor'] } }, 3],
    ["the provider with the gateway's URL", {}, 4],
  ])('%s comes before those below it, and the row keeps its rates', async (_, model, usd) => {
    expect(await rowOf(model)).toMatchObject({ cost: { priced: usd * 1e9 }, rates: { output: usd } });
  });

  test('a long prompt has the long-context rates', async () => {
    const usage = { ...NO_USAGE, input: 1, cacheRead: 200_000, output: 1_000_000 };
    expect((await rowOf({}, says('ok', { usage }))).cost.priced).toBe(8e9);
  });

  test("a cost that the gateway reports beats the catalog, but not the user's own price", async () => {
    const reporting = writes(1000, { reportedUsd: 0.25 });
    expect(await rowOf({}, reporting)).toMatchObject({ cost: { priced: 0.25e9 }, priceSource: 'reported' });
    expect((await rowOf(DOLLAR, reporting)).cost.priced).toBe(1e9);
  });

  test('tokens with no rate are unpriced, not free', async () => {
    expect((await rowOf({ price: { input: 10 } }, writes(50))).cost).toEqual({
      priced: 1e6,
      covered: 0,
      unpricedTokens: 50,
    });
  });

  test("a plan's endpoint is covered, at the list prices of its pay-as-you-go sibling", async () => {
    const { ask, gateways, catalog, store, credentials } = fakeRouter({
      first: { gatewayKeys: { base_url: 'https://api.z.ai/api/coding/paas/v4' } },
    });
    credentials.stored = new Map([['first', ['key']]]);
    catalog.list('zai', undefined, { first: listed(0, 5) });
    catalog.list('zai-plan', 'https://api.z.ai/api/coding/paas/v4', { first: listed(0, 0) });
    gateways.script('first', writes(1_000_000));
    await ask();
    expect(store.attempts[0].cost).toEqual({ priced: 0, covered: 5e9, unpricedTokens: 0 });
  });

  test('a refused call costs nothing, and one that broke off costs an estimate', async () => {
    expect(await rowOf(DOLLAR, fails('rate-limit'))).toMatchObject({ cost: { priced: 0 }, isEstimated: false });
    const broken = [{ type: 'text', text: 'x'.repeat(360) }, ...fails('cut')];
    expect(await rowOf(DOLLAR, broken)).toMatchObject({ cost: { priced: 0.1e9 }, isEstimated: true });
  });

  test('a reply that broke off keeps the count of its prompt, if the gateway gave one', async () => {
    const promptUsage = { ...NO_USAGE, input: 200, cacheRead: 90_000 };
    expect(
      (await rowOf(DOLLAR, [{ type: 'text', text: 'x'.repeat(36) }, ...fails('cut', { promptUsage })])).usage,
    ).toEqual({ ...promptUsage, output: 10 });
  });

  test("a plan that shares its vendor's URL does not make the vendor's models free", async () => {
    const { ask, catalog, gateways, store } = fakeRouter({ first: {} });
    catalog.list('plan', 'https://first.example/v1', { first: listed(0, 0) });
    catalog.list('vendor', 'https://first.example/v1', { first: listed(0, 1000) });
    gateways.script('first', writes(1000));
    await ask();
    expect(total(store)).toBe(1);
  });

  test('the catalog is refreshed at most once a day', async () => {
    const { ports, clock, catalog } = fakeRouter();
    const stop = keepCatalogFresh(ports);
    await clock.advance(23 * HOUR);
    expect(catalog.updates).toBe(1);
    await clock.advance(2 * HOUR);
    stop();
    await clock.advance(100 * HOUR);
    expect(catalog.updates).toBe(2);
  });
});

describe('caps', () => {
  const calls = fc.array(
    fc.record({ startsAt: fc.nat(600), takes: fc.nat(400), output: fc.integer({ min: 1, max: 1000 }) }),
    { maxLength: 16 },
  );

  test('however requests interleave, spend passes the cap by one call at most', () =>
    fc.assert(
      fc.asyncProperty(
        calls,
        fc.integer({ min: 1, max: 4 }),
        fc.option(fc.integer({ min: 1, max: 3 })),
        async (plan, cap, allowance) => {
          const model = allowance ? { ...DOLLAR, gatewayKeys: { included_usd: allowance } } : DOLLAR;
          const { ask, gateways, clock, store } = capped({ daily_usd: cap }, { first: model });
          gateways.script('first', ...plan.map(({ takes, output }) => [takes, ...writes(output)]));
          const replies = plan.map(
            ({ startsAt }, index) =>
              new Promise((done) => clock.after(startsAt, () => done(ask({}, { agent: `a${index}` })))),
          );
          await clock.advance(10_000);
          const refused = (await Promise.all(replies)).filter(({ kind }) => kind === 'refused');
          const dearest = Math.max(0, ...store.attempts.map(({ usage }) => usage.output / 1000));
          expect(total(store) - dearest).toBeLessThan(cap);
          expect(total(store, 'covered')).toBeLessThanOrEqual(allowance ?? 0);
          if (refused.length > 0) expect(total(store)).toBeGreaterThanOrEqual(cap);
        },
      ),
      { numRuns: runs(60) },
    ));

  test('a refusal names the cap, the file, the spend and the reset, after which work goes on', async () => {
    const { ask, clock } = capped({ daily_usd: 1 });
    await ask();
    const { refusal } = await ask();
    expect(refusal.kind).toBe('cap');
    expect(refusal.message).toMatch(
      /daily_usd = \$1\.00 in \/machine\/sonata\.toml .* \$1\.00 spent today.*00:00 UTC on 2030-01-16, in 12 h 0 min/,
    );
    await clock.advance(12 * HOUR);
    expect((await ask()).kind).toBe('answered');
  });

  test('a request waits 100 s for reservations to settle, and is then told to retry', async () => {
    const { ask, gateways, clock } = capped({ daily_usd: 1 });
    gateways.script('first', [200_000, ...writes(1)]);
    void ask();
    let refusal;
    void ask().then((reply) => (refusal = reply.refusal));
    await clock.advance(99_000);
    expect(refusal).toBeUndefined();
    await clock.advance(2000);
    expect(refusal).toMatchObject({ kind: 'overloaded', message: expect.stringContaining('calls in flight') });
  });

  test.each([
    ['a covered', PLAN, 'answered'],
    ['a free', { price: { input: 0, output: 0 } }, 'answered'],
    ['an unpriced', {}, 'refused'],
  ])('at the cap, %s candidate serves only if it cannot cost money', async (_, second, expected) => {
    const { ask } = capped({ daily_usd: 1 }, { first: DOLLAR, second });
    await ask();
    expect((await ask()).kind).toBe(expected);
  });

  test('a model with no rates cannot pass the cap by the costs that it reports', async () => {
    const { ask, gateways, clock, store } = capped({ daily_usd: 0.15 }, { first: {} });
    gateways.script('first', [100, ...writes(1000, { reportedUsd: 0.1 })]);
    const replies = Promise.all(Array.from({ length: 8 }, () => ask()));
    await clock.advance(2000);
    await replies;
    expect(total(store)).toBe(0.2);
  });

  test("work past a plan's allowance is priced and capped, until the month ends", async () => {
    const { ask, store, clock } = capped(
      { daily_usd: 1 },
      { first: { ...DOLLAR, gatewayKeys: { included_usd: 1.5 } } },
    );
    const kinds = [await ask(), await ask(), await ask(), await ask()].map(({ kind }) => kind);
    expect([kinds.at(-1), total(store, 'covered'), total(store)]).toEqual(['refused', 1.5, 1.5]);
    await clock.advance(17 * 24 * HOUR);
    await ask();
    expect(total(store, 'covered')).toBe(2.5);
  });

  test('task_usd caps a task together with the agents that it started, also after a restart', async () => {
    const { ask, restart } = capped({ task_usd: 3 });
    await ask({}, { agent: 'top' });
    await ask({}, { agent: 'child', parentAgent: 'top' });
    restart();
    await ask({}, { agent: 'grandchild', parentAgent: 'child' });
    expect((await ask({}, { agent: 'top' })).refusal.message).toMatch(/task_usd = \$3\.00.*\$3\.00 spent on this task/);
    expect((await ask({}, { agent: 'another' })).kind).toBe('answered');
  });

  test('a ledger that cannot be written stops metered work, but not covered work', async () => {
    const { ask, store, called } = capped(undefined, { first: DOLLAR, second: PLAN });
    store.fault = 'The disk is full.';
    expect((await ask({ model: 'first' })).refusal).toMatchObject({
      kind: 'forbidden',
      message: expect.stringContaining('disk is full'),
    });
    expect([(await ask()).kind, called()]).toEqual(['answered', ['second']]);
  });

  test.each([
    ['free', listed(0, 0)],
    ['far cheaper', listed(0.05, 0.2)],
  ])('a model that the catalog has as %s cannot pass the cap by the costs that it reports', async (_, facts) => {
    const { ask, gateways, clock, store, catalog } = capped({ daily_usd: 0.01 }, { first: {} });
    catalog.list('host', 'https://first.example/v1', { first: facts });
    gateways.script('first', writes(1000, { reportedUsd: 0.004 }), [100, ...writes(1000, { reportedUsd: 0.004 })]);
    await ask();
    const replies = Promise.all(Array.from({ length: 8 }, () => ask()));
    await clock.advance(2000);
    await replies;
    expect(total(store)).toBe(0.012);
  });

  test('requests that are cancelled while they wait cost nothing', async () => {
    const { ask, gateways, clock, store } = capped({ daily_usd: 1 });
    gateways.script('first', [Infinity]);
    const client = new AbortController();
    const replies = Promise.all([1, 2, 3].map(() => ask({}, { signal: client.signal })));
    await clock.advance(1000);
    client.abort();
    await clock.advance(1000);
    await replies;
    expect(store.attempts).toHaveLength(1);
  });

  test("work inside a plan's allowance is covered, however many calls are in flight", async () => {
    const { ask, gateways, clock, store } = capped(
      { daily_usd: 100 },
      { first: { ...DOLLAR, gatewayKeys: { included_usd: 2 } } },
    );
    gateways.script('first', [100, ...writes(100)]);
    const replies = Promise.all(Array.from({ length: 8 }, () => ask()));
    await clock.advance(200);
    await replies;
    expect([total(store), total(store, 'covered')]).toEqual([0, 0.8]);
  });

  test('a task outlasts a restart though an agent in its middle ran on Claude', async () => {
    const { ask, restart, observeClaudeTurn } = capped({ task_usd: 1 });
    observeClaudeTurn({ agent: 'middle', parentAgent: 'top' }, 'claude-main', true);
    await ask({}, { agent: 'leaf', parentAgent: 'middle' });
    restart();
    expect((await ask({}, { agent: 'leaf', parentAgent: 'middle' })).refusal.kind).toBe('cap');
  });
});

describe("a project under the machine's cap", () => {
  const inProject = { directory: '/work' };
  function project(model, budget = undefined) {
    const world = capped({ daily_usd: 2 });
    world.configFiles.setProject('/work', configOf({ first: model }, { budget }));
    return world;
  }
  async function answeredOf(ask, tries = 4) {
    let answered = 0;
    while (tries--) answered += Number((await ask({}, inProject)).kind === 'answered');
    return answered;
  }

  test.each([
    ['the same price', DOLLAR],
    ['no price', {}],
    ['a price of zero', { price: { input: 0, output: 0 } }],
    ['a subscription', PLAN],
  ])('is bound by it though it claims %s', async (_, model) => {
    expect(await answeredOf(project(model).ask)).toBe(2);
  });

  test.each([
    ['no price', {}],
    ['a lower one', { price: { input: 0, output: 1 } }],
    ['a plan', PLAN],
  ])('counts at its own price where the machine has %s, also while calls are in flight', async (_, first) => {
    const { ask, configFiles, gateways, clock, store } = project(DOLLAR);
    configFiles.setMachine(configOf({ first }, { budget: { daily_usd: 2 } }));
    gateways.script('first', [100, ...writes(1000)]);
    const replies = Promise.all([1, 2, 3, 4, 5].map((n) => ask({}, { ...inProject, agent: `a${n}` })));
    await clock.advance(2000);
    await replies;
    expect(total(store)).toBe(2);
  });

  test('has its own word taken once it is trusted', async () => {
    const { ask, credentials } = project(PLAN);
    credentials.grants = { ...credentials.grants, projects: ['/work/sonata.toml'] };
    expect(await answeredOf(ask)).toBe(4);
  });

  test('has its own cap too, which binds nobody else', async () => {
    const { ask } = project(DOLLAR, { daily_usd: 1 });
    expect(await answeredOf(ask)).toBe(1);
    expect((await ask()).kind).toBe('answered');
  });

  test("shows in the machine's spend at its own prices while the machine has no cap, and is free if it says so", async () => {
    const { ask, configFiles, gateways, ports } = fakeRouter({ first: {} });
    configFiles.setProject('/work', configOf({ first: DOLLAR }, { budget: { daily_usd: 5 } }));
    gateways.script('first', writes(1000));
    await ask({}, inProject);
    const source = (await configFiles.forDirectory('/work')).right;
    expect((await spendToday(ports, source, '/work')).right.map(({ spentUsd }) => spentUsd)).toEqual([1, 1]);
    const free = { priceList: { source: 'config', price: { input: 0, output: 0, windows: [] } } };
    const cappedBy = (own) =>
      new Bill({ terms: { own, machine: {} }, source, machine: undefined, startedAt: 0 }).cappedBy;
    expect([cappedBy(free), cappedBy({})]).toEqual([undefined, '/work/sonata.toml']);
  });

  test('is not freed by a broken machine config', async () => {
    const { ask, configFiles } = project(DOLLAR);
    configFiles.setMachine({ budget: { daily_used: 2 } });
    expect((await ask({}, inProject)).refusal).toMatchObject({
      kind: 'forbidden',
      message: expect.stringContaining('daily_used'),
    });
  });
});

describe('usage', () => {
  const report = async (ports, query) => (await reportUsage(ports, { since: '7d', by: 'model', ...query })).right;

  test("nested agents' cost rolls up to the task that caused it, also through an agent on Claude", async () => {
    const { ask, ports, clock, observeClaudeTurn } = capped(undefined);
    observeClaudeTurn({ session: 's', agent: 'on-claude', parentAgent: 'top' }, 'claude-main', true);
    for (const [agent, parentAgent] of [
      ['top'],
      ['child', 'top'],
      ['grandchild', 'child'],
      ['far', 'on-claude'],
      ['other'],
    ]) {
      await ask({}, { agent, parentAgent });
      await clock.advance(1);
    }
    const shape = ({ key, pricedUsd, children }) => [key, pricedUsd, ...children.map(shape)];
    expect((await report(ports, { by: 'task' })).rows.map(shape)).toEqual([
      ['top', 4, ['child', 2, ['grandchild', 1]], ['far', 1]],
      ['other', 1],
    ]);
  });

  test("shows the cache hit rate, failures, cost per task, and the cost on the session's Claude model", async () => {
    const { ask, ports, gateways, catalog, observeClaudeTurn } = capped(undefined, { first: DOLLAR, second: DOLLAR });
    catalog.list('anthropic', undefined, {
      'claude-main': { price: { input: 1000, cachedInput: 100, output: 5000, longContext: [] } },
    });
    observeClaudeTurn({ session: 's' }, 'claude-main', true);
    observeClaudeTurn({ session: 's' }, 'claude-titles', false);
    gateways.script('first', fails('rate-limit'));
    gateways.script(
      'second',
      says('ok', { usage: { input: 1000, cacheRead: 3000, cacheWrite: 0, output: 1000, reasoning: 400 } }),
    );
    for (const agent of ['a', 'a', 'b']) await ask({}, { agent });
    expect((await report(ports, { by: 'effort' })).rows).toMatchObject([
      {
        key: 'default',
        requests: 3,
        failedAttempts: 1,
        cacheHitRate: 0.75,
        reasoningTokens: 1200,
        pricedUsdPerTask: 1.5,
        claudeEstimateUsd: 18.9,
      },
    ]);
  });

  test('can be narrowed to a period, a project or the latest session', async () => {
    const { ask, ports, clock } = capped(undefined);
    await ask({}, { directory: '/work' });
    await clock.advance(2 * HOUR);
    for (const session of ['old', 'new', 'new']) await ask({}, { session });
    const queries = [{}, { since: '1h' }, { directory: '/work' }, { session: '' }, { session: 'old' }];
    const reports = await Promise.all(queries.map((query) => report(ports, query)));
    expect(reports.map((usage) => usage.total.pricedUsd)).toEqual([4, 3, 1, 2, 1]);
  });
});

test('unpriced tokens show beside a cap, and in its refusal', async () => {
  const { ask, ports } = capped({ daily_usd: 1 }, { first: DOLLAR, second: {} });
  await ask({ model: 'second' });
  await ask();
  expect((await ask()).refusal.message).toContain('1,100 unpriced tokens');
  expect((await spendToday(ports, undefined, '/')).right).toMatchObject([{ capUsd: 1, unpricedTokens: 1100 }]);
});
