import type { ListPrice, Nanos, Price, PriceWindow, Rates, Usage } from '../../ports/index.js';
import { isPeak, type PeakHours } from '../known/peak-hours.js';
import { DAY_MS } from './amounts.js';

export type PriceList =
  | { readonly source: 'config'; readonly price: Price }
  | { readonly source: 'catalog'; readonly price: ListPrice; readonly peak?: PeakHours };

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 };

export const promptTokens = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite;

function covers({ from, to }: PriceWindow, time: number): boolean {
  const minute = (time % DAY_MS) / 60_000;
  return from < to ? minute >= from && minute < to : minute >= from || minute < to;
}

/** The rates of a call that starts at `time`. A missing cache rate is the input rate. */
export function ratesAt(list: PriceList, time: number, prompt: number): Rates {
  const flat = list.price;
  const special: Rates | undefined =
    list.source === 'config'
      ? list.price.windows.find((window) => covers(window, time))
      : list.price.longContext.findLast(({ above }) => prompt > above);
  const input = special?.input ?? flat.input;
  const factor = list.source === 'catalog' && list.peak && isPeak(list.peak, time) ? list.peak.factor : 1;
  const charged = (rate: number | undefined): number | undefined => rate && rate * factor;
  return {
    input: charged(input),
    cachedInput: charged(special?.cachedInput ?? flat.cachedInput ?? input),
    cacheWrite: charged(special?.cacheWrite ?? flat.cacheWrite ?? input),
    output: charged(special?.output ?? flat.output),
  };
}

export interface Valuation {
  readonly amount: Nanos;
  /** Tokens of a kind that has no rate. They are never counted as free. */
  readonly unpricedTokens: number;
}

/** A rate of one dollar per million tokens. */
const NANOS_PER_TOKEN = 1000;

/** Anthropic bills an hour of cache at twice the input rate. No price list has a rate for it. */
const hourCacheRate = ({ input, cacheWrite }: Rates = {}): number | undefined =>
  input === undefined ? cacheWrite : Math.max(2 * input, cacheWrite ?? 0);

export function valueAt(rates: Rates | undefined, usage: Usage): Valuation {
  let amount = 0;
  let unpricedTokens = 0;
  const add = (tokens: number, rate: number | undefined): void => {
    if (rate === undefined) unpricedTokens += tokens;
    else amount += Math.round(tokens * rate * NANOS_PER_TOKEN);
  };
  add(usage.input, rates?.input);
  add(usage.cacheRead, rates?.cachedInput);
  const { hourCacheWrite = 0 } = usage;
  add(usage.cacheWrite - hourCacheWrite, rates?.cacheWrite);
  add(hourCacheWrite, hourCacheRate(rates));
  add(usage.output, rates?.output);
  return { amount, unpricedTokens };
}

/** The most that a call can come to, however its prompt is split between cached and fresh. */
export function worstCaseAt(rates: Rates, prompt: number, output: number, asksHourCache = false): Nanos {
  const cacheWrite = asksHourCache ? hourCacheRate(rates) : rates.cacheWrite;
  const input = Math.max(rates.input ?? 0, rates.cachedInput ?? 0, cacheWrite ?? 0);
  return Math.ceil((prompt * input + output * (rates.output ?? 0)) * NANOS_PER_TOKEN);
}

export const isFree = ({ input, cachedInput, cacheWrite, output }: Rates): boolean =>
  input === 0 && output === 0 && !cachedInput && !cacheWrite;
