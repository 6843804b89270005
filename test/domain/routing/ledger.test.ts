import { expect, jest, test } from '@jest/globals';
import { NO_USAGE } from '@sonata/domain';
import { fails, says } from '@sonata/domain/testing';
import { fail } from '../../../src/ports/problem.js';
import { conversationOf, fakeRouter } from './fake-router.js';

const PRICED = { price: { input: 3, cached_input: 0.3, output: 15 } };
const CACHED = says('ok', { usage: { ...NO_USAGE, input: 1000, cacheRead: 9000, output: 200 } });
const TURN = { max_tokens: 32_000, messages: conversationOf(10_000) };
const cacheShare = ({ input, cacheRead }) => cacheRead / (input + cacheRead);

test("a call's estimate is modest at first, and then like the model's recent calls", async () => {
  const { ask, gateways, store } = fakeRouter({ first: PRICED });
  const reserve = jest.spyOn(store, 'reserve');
  gateways.script('first', CACHED, fails('cut'));
  await ask(TURN);
  await ask(TURN);
  const [first, second] = reserve.mock.calls.map(
    ([, , decide]) => decide(() => ({ spent: 0, reserved: 0 })).right.ifOrphaned.end.usage,
  );
  expect([first.output, second.output]).toEqual([500, 200]);
  expect(cacheShare(second)).toBeCloseTo(0.9);
  expect(cacheShare(store.attempts[1].usage)).toBeCloseTo(0.9);
});

test('a call that throws is settled', async () => {
  const { ask, gateways, store } = fakeRouter({ first: PRICED });
  jest.spyOn(gateways, 'call').mockRejectedValue(new Error('a bug'));
  await expect(ask()).rejects.toThrow('a bug');
  expect([(await store.inFlight()).right, store.attempts]).toMatchObject([[], [{ isEstimated: true }]]);
});

test('a locked ledger has metered work retried, and covered work hardly waits', async () => {
  const { ask, gateways, store } = fakeRouter({ first: PRICED, second: { gatewayKeys: { billing: 'subscription' } } });
  gateways.script('second', says('ok'));
  const writes = ['reserve', 'settle'].map((name) =>
    jest.spyOn(store, name).mockResolvedValue(fail('busy', 'Locked.')),
  );
  expect((await ask()).kind).toBe('answered');
  expect(writes.map(({ mock }) => mock.calls.map((call) => call[3]))).toEqual([['full', 'brief'], ['brief']]);
  expect((await ask({ model: 'first' })).refusal).toMatchObject({ kind: 'overloaded', retryInMs: 0 });
});
