import type { Sums, TokenMix } from '../../ports/index.js';
import { toUsd } from '../money/amounts.js';
import { NO_USAGE, ratesAt, valueAt, type PriceList } from '../money/pricing.js';
import { sumOf } from '../money/tally.js';

/** An agent sends its whole history with each turn, so most of what it reads is cached. */
export const USUAL_MIX: TokenMix = { cacheRead: 0.9, input: 0.08, output: 0.02 };

const TASK_TOKENS = 1_000_000;
/** Fewer calls may all be of one task. */
const CALLS_FOR_OWN_MIX = 200;

/** The mix of these calls, once there are enough of them. */
export function mixOf(sums: readonly Sums[]): TokenMix | undefined {
  const cacheRead = sumOf(sums, (sum) => sum.cacheRead);
  const input = sumOf(sums, (sum) => sum.input + sum.cacheWrite);
  const output = sumOf(sums, (sum) => sum.output);
  const all = cacheRead + input + output;
  if (all === 0 || sumOf(sums, (sum) => sum.answered) < CALLS_FOR_OWN_MIX) return undefined;
  return { cacheRead: cacheRead / all, input: input / all, output: output / all };
}

/** What a task costs at a list's plain rates, so that no ranking depends on the hour. Unknown if a rate is. */
export function taskCostAt({ price }: PriceList, mix: TokenMix = USUAL_MIX): number | undefined {
  const { input, cachedInput, output } = price;
  const rates = ratesAt({ source: 'config', price: { input, cachedInput, output, windows: [] } }, 0, 0);
  const { amount, unpricedTokens } = valueAt(rates, {
    ...NO_USAGE,
    cacheRead: mix.cacheRead * TASK_TOKENS,
    input: mix.input * TASK_TOKENS,
    output: mix.output * TASK_TOKENS,
  });
  return unpricedTokens > 0 ? undefined : toUsd(amount);
}
