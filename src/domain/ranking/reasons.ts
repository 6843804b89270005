import type { Point } from './frontier.js';
import { bandOf, pointsPerDollar, type Entry } from './orders.js';
import { hasPrice } from './price-orders.js';

export const AVOIDED = 'its gateway is in avoid_gateways';
export const WASTEFUL = 'costs far more for little gain';
export const CHEAPER = 'far cheaper than the strongest, and not far weaker';
export const KNEE = 'best balance of score and cost';

export function whyUnscored(entry: Entry): string {
  if (entry.score !== undefined) return 'unscored: no cost per task is known';
  return hasPrice(entry) ? 'unscored: placed by its price' : 'unscored';
}

const NO_COST = 'no cost to weigh its score against';

/** Says why `point` stands where it does among `peers`, which are in their order and include it. */
export type Reason = (point: Point, peers: readonly Point[]) => string;

export const whyByValue: Reason = (point, peers) => {
  if (point.costPerTaskUsd <= 0) return NO_COST;
  const value = pointsPerDollar(point).toLocaleString('en-US', { maximumSignificantDigits: 3 });
  return `${point === peers[0] ? 'best value' : 'by value'}: ${value} points per $`;
};

export const whyByIndexValue: Reason = (point, peers) => {
  if (point.costPerTaskUsd <= 0) return NO_COST;
  return point === peers[0] ? 'best value' : 'next best value';
};

export const whyByStrength: Reason = (point, peers) => {
  const place = peers.indexOf(point);
  const isAlike = (other: Point): boolean => bandOf(other) === bandOf(point);
  const above = peers[place - 1];
  if (above && isAlike(above))
    return above.costPerTaskUsd < point.costPerTaskUsd ? 'like the one above, but dearer' : 'like the one above';
  if (peers.slice(place + 1).some((other) => isAlike(other) && other.score > point.score))
    return above ? 'cheapest of the next best scores' : 'cheapest of the top scores';
  return above ? 'next highest score' : 'top score';
};
