import { expect, test } from '@jest/globals';
import { NO_USAGE, toUsd, valueAt } from '@sonata/domain';
import { says } from '@sonata/domain/testing';
import { fakeRouter } from './fake-router.js';

const PRICE = { input: 4, cache_write: 5, output: 0.001 };
const SEARCH = { type: 'web_search_20250305', name: 'web_search', max_uses: 3 };

/** What one call was booked at, and what had been reserved for it. */
async function billed(price, ending, request = {}) {
  const { ask, gateways, store } = fakeRouter({ first: price ? { price } : {} }, { budget: { daily_usd: 100 } });
  const reserve = store.reserve.bind(store);
  let held;
  store.reserve = (start, accounts, decide, ...rest) => {
    const watched = (balances) => {
      const decision = decide(balances);
      held = Math.max(0, ...Object.values(decision.right.held));
      return decision;
    };
    return reserve(start, accounts, watched, ...rest);
  };
  gateways.searchers.add('first');
  gateways.script('first', says('ok', { usage: NO_USAGE, ...ending }));
  await ask(request);
  return { booked: toUsd(store.attempts[0].cost.priced), held: toUsd(held) };
}

test('an hour of cache costs twice the input rate, and the rest of a write its own', () => {
  const usage = { ...NO_USAGE, cacheWrite: 3_000_000, hourCacheWrite: 1_000_000 };
  expect(toUsd(valueAt({ input: 4, cacheWrite: 5 }, usage).amount)).toBe(8 + 10);
  expect(valueAt(undefined, usage)).toEqual({ amount: 0, unpricedTokens: 3_000_000 });
});

test('a request for an hour of cache reserves its rate', async () => {
  const text = 'x'.repeat(100_000);
  const usage = { ...NO_USAGE, cacheWrite: text.length, hourCacheWrite: text.length };
  const marked = (ttl) => [{ type: 'text', text, cache_control: { type: 'ephemeral', ttl } }];
  for (const request of [{ system: marked('1h') }, { messages: [{ role: 'user', content: marked('1h') }] }]) {
    const { booked, held } = await billed(PRICE, { usage }, request);
    expect(booked).toBe(0.8);
    expect(held).toBeGreaterThanOrEqual(booked);
  }
  expect((await billed(PRICE, {}, { system: marked('5m') })).held).toBeLessThan(0.6);
});

test("searches are booked beside the user's price, and reserved with their pages", async () => {
  const ending = { usage: { ...NO_USAGE, input: 50_000 }, feesUsd: 0.03 };
  const { booked, held } = await billed(PRICE, ending, { tools: [SEARCH] });
  expect(booked).toBe(0.23);
  expect(held).toBeGreaterThanOrEqual(booked);
});

test('fees are not added to a reported cost, or to a model that is free', async () => {
  expect((await billed(undefined, { feesUsd: 0.03, reportedUsd: 0.05 })).booked).toBe(0.05);
  expect((await billed({ input: 0, output: 0 }, { feesUsd: 0.03 })).booked).toBe(0);
});
