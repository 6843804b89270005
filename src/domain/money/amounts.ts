import type { Cost, Nanos } from '../../ports/index.js';

const NANOS_PER_USD = 1e9;

export const toNanos = (usd: number): Nanos => Math.round(usd * NANOS_PER_USD);
export const toUsd = (amount: Nanos): number => amount / NANOS_PER_USD;

/** A pattern for 1.000, which may mean a thousand. A fraction that ends in another digit, such as 1.125, cannot. */
export const GROUPED = String.raw`[1-9]\d{0,2}\.\d\d0`;

/** By their most digits. Making one takes far longer than using it. */
const usdFormats: Partial<Record<number, Intl.NumberFormat>> = {};

/** Cents, with two more digits under a dollar, where most calls fall. Spend never shows as nothing. */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.00005) return '<$0.0001';
  const most = usd < 1 ? 4 : 2;
  usdFormats[most] ??= new Intl.NumberFormat('en-US', { minimumFractionDigits: 2, maximumFractionDigits: most });
  return `$${usdFormats[most].format(usd)}`;
}

export const DAY_MS = 86_400_000;

/** The UTC day, as `2030-01-15`. */
export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
export const startOfDay = (time: number): number => Math.floor(time / DAY_MS) * DAY_MS;

export const NO_COST: Cost = { priced: 0, covered: 0, unpricedTokens: 0 };

export const addedCost = (a: Cost | undefined, b: Cost): Cost => ({
  priced: (a?.priced ?? 0) + b.priced,
  covered: (a?.covered ?? 0) + b.covered,
  unpricedTokens: (a?.unpricedTokens ?? 0) + b.unpricedTokens,
});
