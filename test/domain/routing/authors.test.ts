import { expect, jest, test } from '@jest/globals';
import { ledgerRow } from '../../support/ledger-rows.js';
import { fakeRouter } from './fake-router.js';

const REVIEW = { model: 'sonata-review-simple' };

/** `code-simple` is served by `a`, `code-complex` by `b`, and reviews by `ranked`. */
function team(ranked = ['a', 'b', 'c'], models = {}, extra = {}) {
  const tiers = { code: { simple: ['a'], complex: ['b'] }, review: { simple: ranked, complex: ['c'] }, ...extra.tiers };
  const router = fakeRouter({ a: {}, b: {}, c: {}, ...models }, { ...extra, tiers });
  async function served(fields, who) {
    await router.ask(fields, who);
    return router.store.attempts.at(-1).model;
  }
  return {
    ...router,
    write: (agent, tier = 'code-simple', who = {}) => served({ model: `sonata-${tier}` }, { agent, ...who }),
    review: (agent = 'reviewer', who = {}) => served(REVIEW, { agent, ...who }),
  };
}

test('a review passes over the model that last wrote in its session', async () => {
  const { write, review } = team();
  expect(await review('before')).toBe('a');
  await write('one');
  expect([await review('after'), await review('again'), await review('far', { session: 't' })]).toEqual([
    'b',
    'b',
    'a',
  ]);
  await write('two', 'code-complex');
  expect(await review('later')).toBe('a');
});

test('other roles keep their ranks', async () => {
  const { write } = team(undefined, {}, { tiers: { explore: { simple: ['a', 'b'], complex: ['c'] } } });
  await write('one');
  expect(await write('two', 'explore-simple')).toBe('a');
});

test('all who wrote for the task, or beside it, go last, and the main author last of all', async () => {
  for (const [ranked, reviewer] of [
    [['a', 'b', 'c'], 'c'],
    [['a', 'b'], 'b'],
  ]) {
    for (const who of [{ parentAgent: 'one' }, {}]) {
      const { write, review } = team(ranked);
      await write('one');
      await write('two', 'code-complex', who);
      await write('one');
      expect(await review()).toBe(reviewer);
    }
  }
});

test.each([
  ['another key and gateway', 'kimi-k3', 'b'],
  ["a vendor's path and a variant", 'moonshotai/Kimi-K3:free', 'b'],
  ['a date', 'kimi-k3-2026-11-02', 'b'],
  ['a name that is only alike', 'kimi-k3-mini', 'twin'],
])('the author is known by its model: %s', async (_, id, reviewer) => {
  const { write, review } = team(['twin@high', 'b'], { a: { id: 'kimi-k3' }, twin: { id } });
  await write('one');
  expect(await review()).toBe(reviewer);
});

test('a role that the config lets write is an author, and one that only reads is none', async () => {
  for (const writes of [true, false]) {
    const roles = { docs: { description: 'Writes docs.', prompt: 'docs.md', writes } };
    const { write, review } = team(undefined, {}, { roles, tiers: { docs: { simple: ['a'], complex: ['b'] } } });
    await write('one', 'docs-simple');
    expect(await review()).toBe(writes ? 'b' : 'a');
  }
});

test.each([{ outcome: 'server-error' }, { route: 'judge' }])('a call of %j wrote nothing', async (fields) => {
  const { store, clock, review } = team();
  store.attempts.push(ledgerRow({ model: 'a', startedAt: clock.now() - 5000, ...fields }));
  expect(await review()).toBe('a');
});

test('a tier that stands in for Claude does not hide the agent that wrote', async () => {
  const { store, clock, write, review } = team();
  await write('one');
  store.attempts.push(ledgerRow({ model: 'b', startedAt: clock.now(), durationMs: 0, route: 'stand-in', task: 's' }));
  expect(await review()).toBe('c');
});

test('the author stays as a fallback', async () => {
  const { write, review } = team(['a', 'b'], { b: { harness: 'pi' } });
  await write('one');
  expect(await review()).toBe('a');
});

test('a review keeps its model while others write, also over a restart, and reads the ledger once', async () => {
  const { write, review, restart, store } = team();
  const reads = jest.spyOn(store, 'recent');
  await write('one');
  const served = [await review()];
  await write('two', 'code-complex');
  served.push(await review());
  expect(reads).toHaveBeenCalledTimes(1);
  restart();
  expect([...served, await review(), await review('next')]).toEqual(['b', 'b', 'b', 'a']);
});
