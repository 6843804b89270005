import { createRouter, NO_USAGE } from '@sonata/domain';
import { FakePorts, says } from '@sonata/domain/testing';
import { expect, test } from '@jest/globals';
import { reportUsage } from '../../../src/app/reports/report-usage.js';
import { MOST_WAITING } from '../../../src/domain/routing/claude-meter.js';
import { costing, startOf } from '../../adapters/store/ledger.js';
import { configOf } from '../../domain/routing/fake-router.js';

const PRICE = { input: 1000, cachedInput: 100, cacheWrite: 1250, output: 5000 };
const LOGIN = { claudeCredential: { isSubscription: true } };

function metered() {
  const ports = new FakePorts();
  ports.configFiles.setMachine(configOf({ first: { price: { input: 100, output: 100 } } }));
  const longContext = [{ above: 200_000, input: 2000, output: 7500 }];
  ports.catalog.list('anthropic', undefined, { 'claude-main': { price: { ...PRICE, longContext } } });
  const router = createRouter(ports);
  const startedAt = ports.clock.now();
  const reply = (usage, fields = {}, caller = {}) =>
    router.countClaudeReply(
      { token: 'valid', session: 's', ...caller },
      {
        kind: 'main',
        model: 'claude-main',
        startedAt,
        usage: { ...NO_USAGE, ...usage },
        isEstimated: false,
        ...fields,
      },
    );
  /** A call of 1,000 fresh tokens, which are $1 on Claude. */
  const call = (usd, start = {}, end = {}) =>
    ports.store.settle(
      startOf({ startedAt, session: 's', sessionModel: 'claude-main', agent: 'a', ...start }),
      [],
      () => costing(usd * 1e9, { usage: { ...NO_USAGE, input: 1000 }, ...end }),
    );
  async function report(query = {}) {
    await router.finish();
    return (await reportUsage(ports, { since: 'all', by: 'model', ...query })).right;
  }
  return { ...ports, router, reply, call, report };
}

test.each([
  [
    'cache reads, and writes for five minutes and an hour',
    { cacheRead: 1000, cacheWrite: 3000, hourCacheWrite: 1000 },
    {},
    4.6,
  ],
  ['a long context', { input: 300_000, output: 1000 }, {}, 607.5],
  ['web searches', { input: 1000 }, { searches: 3 }, 1.03],
])('prices %s', async (_, usage, fields, pricedUsd) => {
  const { reply, report } = metered();
  reply(usage, fields);
  expect((await report()).claude.total).toMatchObject({ pricedUsd, coveredUsd: 0, unpricedTokens: 0 });
});

test('a login is covered, a key priced and an unlisted model unpriced, all outside the total', async () => {
  const { reply, report } = metered();
  reply({ input: 1000 }, {}, LOGIN);
  reply({ input: 2000 });
  reply({ input: 50 }, { model: 'claude-unlisted' });
  expect(await report()).toMatchObject({
    claude: { total: { requests: 3, coveredUsd: 1, pricedUsd: 2, unpricedTokens: 50 }, tokenShare: 1 },
    total: { requests: 0, pricedUsd: 0, coveredUsd: 0, unpricedTokens: 0 },
    rows: [],
    saving: undefined,
  });
});

test('only a caller with the token is booked to a project, by its folder or its session', async () => {
  const { reply, report, store, sessions } = metered();
  sessions.records.set('known', { directory: '/recorded' });
  for (const token of ['valid', 'absent', 'wrong'])
    for (const session of ['known', 'new']) reply({ input: 1 }, {}, { token, session, directory: '/named' });
  await report();
  expect(store.claudeCalls.flatMap(({ project }) => project ?? [])).toEqual(['/recorded', '/named']);
});

test('a ledger that cannot be written gets the newest calls later, and no more than so many', async () => {
  const { reply, report, store, clock } = metered();
  store.fault = 'the disk is full';
  for (let input = 1; input <= MOST_WAITING + 2; input++) reply({ input });
  await clock.advance(1000);
  store.fault = undefined;
  await clock.advance(10_000);
  expect(store.claudeCalls).toHaveLength(MOST_WAITING);
  expect(store.claudeCalls[0].usage.input).toBe(3);
  expect((await report()).claude.total.requests).toBe(MOST_WAITING);
});

test('the saving is the work on Claude less all that delegating cost, and may be negative', async () => {
  const { reply, call, report } = metered();
  reply({ input: 9000 });
  reply({ input: 400 }, { kind: 'safety' });
  reply({ input: 300 }, { kind: 'relay' }, { agent: 'r' });
  await call(0.25);
  await call(0.05, {}, { outcome: 'abandoned' });
  await call(0.5, { route: 'judge' });
  await call(7, { route: 'stand-in', agent: undefined });
  for (const by of ['model', 'task', 'day'])
    expect(await report({ by })).toMatchObject({
      total: { pricedUsd: 7.8 },
      tiers: { pricedUsd: 0.3 },
      judge: { pricedUsd: 0.5, claudeEstimateUsd: null },
      standIn: { pricedUsd: 7 },
      saving: { onClaude: { pricedUsd: 1 }, pricedUsd: -0.5, coveredUsd: 0, share: 1 },
    });
});

test('on a login it saves allowance and costs money, and leaves out work whose cost is unknown', async () => {
  const { reply, call, report } = metered();
  reply({ input: 1 }, {}, LOGIN);
  await call(0.25);
  await call(0, { model: 'unpriced' }, { cost: { priced: 0, covered: 0, unpricedTokens: 1000 } });
  await call(0.1, { session: 'never-seen' });
  expect((await report()).saving).toMatchObject({ coveredUsd: 1, pricedUsd: -0.25, share: 1 / 3 });
});

test('what delegating cost covers the same work as the gain', async () => {
  const { reply, call, report, store, clock } = metered();
  const unpriced = { cost: { priced: 0, covered: 0, unpricedTokens: 1000 } };
  for (const session of ['s', 'all-unpriced', 'no-tiers']) {
    reply({ input: 1 }, {}, { session });
    reply({ input: 400 }, { kind: 'safety' }, { session });
    reply({ input: 200 }, { kind: 'relay', handover: { brief: 0, report: 80 } }, { session, agent: 'r' });
    await call(0.06, { route: 'judge', session });
    await store.recordDecision({ conversation: session, session, at: clock.now(), cost: 0.02e9 });
    if (session !== 'no-tiers') await call(0, { model: 'unpriced', session }, unpriced);
  }
  await call(0.25);
  const { costs, pricedUsd } = (await report()).saving;
  const each = Object.fromEntries(Object.entries(costs).map(([name, cost]) => [name, cost.pricedUsd]));
  expect(each).toEqual({ tiers: 0.25, safety: 0.2, relays: 0.1, handovers: 0.05, judge: 0.03, autoRoute: 0.01 });
  expect(pricedUsd).toBe(0.36);
});

test('a brief and a report count where Claude started the agent', async () => {
  const { reply, report, router, gateways, store } = metered();
  reply({ input: 1 });
  gateways.script('first', says('r'.repeat(720)));
  const content = ['a reminder', 'b'.repeat(356)].map((text) => ({ type: 'text', text }));
  const request = { model: 'sonata-code-simple', messages: [{ role: 'user', content }] };
  for (const who of [{ agent: 'top' }, { agent: 'nested', parentAgent: 'top' }]) {
    const assigned = await router.assign(request.model, { token: 'valid', session: 's', ...who });
    await router.answer(
      assigned.right,
      { request, bodyBytes: 500, signal: new AbortController().signal },
      { emit() {} },
    );
  }
  expect((await report()).claude.total.requests).toBe(1);
  expect(store.claudeCalls.slice(1)).toMatchObject([{ kind: 'handover', usage: { output: 100, cacheWrite: 300 } }]);
});
