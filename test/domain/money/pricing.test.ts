import { expect, test } from '@jest/globals';
import { formatUsd, ratesAt, valueAt, worstCaseAt } from '@sonata/domain';
import fc from 'fast-check';
import { DAY_MS } from '../../../src/domain/money/amounts.js';
import { parseSince } from '../../../src/app/reports/period.js';
import { planAt } from '../../../src/domain/known/plans.js';

const minute = fc.nat(1439);
const written = (price) => ({ source: 'config', price: { windows: [], ...price } });

test('a window holds from its start for its length, over midnight too, on any day', () => {
  fc.assert(
    fc.property(
      minute,
      fc.integer({ min: 1, max: 1439 }),
      fc.nat(DAY_MS - 1),
      fc.nat(30_000),
      (from, length, elapsed, day) => {
        const price = written({ input: 1, output: 9, windows: [{ from, to: (from + length) % 1440, input: 2 }] });
        const input = elapsed < length * 60_000 ? 2 : 1;
        expect(ratesAt(price, day * DAY_MS + from * 60_000 + elapsed, 0)).toEqual({
          input,
          cachedInput: input,
          cacheWrite: input,
          output: 9,
        });
      },
    ),
  );
});

test('the first window that matches wins, and an unset rate is the flat one', () => {
  const windows = [
    { from: 0, to: 60, output: 1 },
    { from: 0, to: 120, input: 7, output: 2 },
  ];
  expect(ratesAt(written({ input: 5, cachedInput: 0, windows }), 0, 0)).toEqual({
    input: 5,
    cachedInput: 0,
    cacheWrite: 5,
    output: 1,
  });
});

test('no split of a prompt costs more than its worst case, and amounts are whole', () => {
  const rate = fc.double({ min: 0, max: 500, noNaN: true });
  const tokens = fc.nat(1_000_000);
  fc.assert(
    fc.property(
      fc.record({ input: rate, cachedInput: rate, cacheWrite: rate, output: rate }),
      fc.tuple(tokens, tokens, tokens, tokens),
      (rates, [input, cacheRead, cacheWrite, output]) => {
        const { amount } = valueAt(rates, { input, cacheRead, cacheWrite, output, reasoning: 0 });
        expect(Number.isSafeInteger(amount)).toBe(true);
        // Each of the four kinds is rounded by itself.
        expect(amount).toBeLessThanOrEqual(worstCaseAt(rates, input + cacheRead + cacheWrite, output) + 2);
      },
    ),
  );
});

test.each([
  ['https://opencode.ai/inference/go/v1', true],
  ['https://token-plan-sgp.xiaomimimo.com/v1', true],
  ['https://api.kimi.com/coding', true],
  ['https://tokenhub.tencentmaas.com/plan/v3', true],
  ['https://tokenhub.tencentmaas.com/v1', false],
  ['https://opencode.ai/zen/v1', false],
  ['https://api.z.ai/api/codingx', false],
  ['https://api.z.ai.example/api/coding', false],
  ['https://api.minimax.io/v1', false],
])('%s is a plan: %s', (url, isPlan) => {
  expect(planAt(url) !== undefined).toBe(isPlan);
});

test('small amounts keep their digits', () => {
  expect([0, 0.00001, 0.0123, 0.5, 1234.567].map(formatUsd)).toEqual([
    '$0.00',
    '<$0.0001',
    '$0.0123',
    '$0.50',
    '$1,234.57',
  ]);
});

test('a period is a length, a date or a word, and anything else is refused', () => {
  const now = Date.UTC(2030, 0, 15, 12);
  const since = (text) => parseSince(text, now).right;
  expect(['90m', '1.5D', '2030-01-02', 'today', 'all'].map(since)).toEqual([
    now - 5_400_000,
    now - 1.5 * DAY_MS,
    Date.UTC(2030, 0, 2),
    Date.UTC(2030, 0, 15),
    0,
  ]);
  for (const text of ['7', '-1d', '2030-02-30', '01/02/2030', ''])
    expect(parseSince(text, now).left.message).toMatch(/Write 90m/);
});
