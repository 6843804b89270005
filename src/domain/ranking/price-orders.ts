// Where there is no score to go by, a price is the best sign of a model's strength.
import type { Tier } from '../../ports/index.js';
import { DAY_MS } from '../money/amounts.js';
import { sortedBy, type Entry, type SortKey } from './orders.js';

export const hasPrice = ({ costPerTaskUsd = 0 }: Entry): boolean => costPerTaskUsd > 0 && costPerTaskUsd < Infinity;

/** A given strength gets cheaper, so an old model's price says less for it. */
const FALL_PER_YEAR = 4;

const yearOf = ({ releaseDate = '' }: Entry): number => Date.parse(releaseDate) / (365 * DAY_MS);

/** `simple` from the cheapest, `complex` from the dearest for its age, and `normal` outwards from the median. */
export function orderedByPrice(entries: readonly Entry[], tier: Tier, byTies: SortKey<Entry>): Entry[] {
  const prices = [...new Set(entries.filter(hasPrice).map(({ costPerTaskUsd = 0 }) => costPerTaskUsd))];
  const median = prices.sort((a, b) => a - b)[Math.floor((prices.length - 1) / 2)] ?? 1;
  const newest = Math.max(0, ...entries.map(yearOf).filter(Number.isFinite));
  return sortedBy(entries, (entry) => {
    if (!hasPrice(entry)) return [1, 0, ...byTies(entry)];
    const above = Math.log((entry.costPerTaskUsd ?? median) / median);
    const aged = (newest - yearOf(entry) || 0) * Math.log(FALL_PER_YEAR);
    return [0, { simple: above, normal: Math.abs(above), complex: aged - above }[tier], ...byTies(entry)];
  });
}
