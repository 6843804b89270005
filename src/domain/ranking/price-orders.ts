// Where there is no score to go by, a price is the best sign of a model's strength.
import type { Tier } from '../../ports/index.js';
import { sortedBy, type Entry, type SortKey } from './orders.js';

export const hasPrice = ({ costPerTaskUsd = 0 }: Entry): boolean => costPerTaskUsd > 0 && costPerTaskUsd < Infinity;

/** `simple` from the cheapest, `complex` from the dearest, and `normal` outwards from the median. */
export function orderedByPrice(entries: readonly Entry[], tier: Tier, byTies: SortKey<Entry>): Entry[] {
  const prices = [...new Set(entries.filter(hasPrice).map(({ costPerTaskUsd = 0 }) => costPerTaskUsd))];
  const median = prices.sort((a, b) => a - b)[Math.floor((prices.length - 1) / 2)] ?? 1;
  return sortedBy(entries, (entry) => {
    if (!hasPrice(entry)) return [1, 0, ...byTies(entry)];
    const above = Math.log((entry.costPerTaskUsd ?? median) / median);
    return [0, { simple: above, normal: Math.abs(above), complex: -above }[tier], ...byTies(entry)];
  });
}
