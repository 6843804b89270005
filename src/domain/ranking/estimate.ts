import { DAY_MS } from '../money/amounts.js';
import { compare } from '../money/tally.js';
import type { Point } from './frontier.js';

/** What is known of a model before any benchmark has run it. */
export interface Traits {
  readonly id: string;
  /** Of a task at its list price. Above 0. */
  readonly priceUsd: number;
  readonly family?: string;
  readonly releaseDate?: string;
}

/** A scored model, by which others are estimated. */
export type Anchor = Traits & Point;

// Rules of thumb. A lower price or an earlier release counts against a model in full, and their opposites earn little.
const POINTS_PER_TENFOLD_PRICE = 8;
/** As steep as value is on an index, so that an unknown model is no bargain just for being cheap. */
const STRANGER_POINTS_PER_TENTH = 17;
const MOST_FOR_BEING_DEARER = 6;
const POINTS_PER_MONTH = 1;
const MOST_FOR_BEING_NEWER = 3;
/** Another family says less of a model than its own does. */
const STRANGER_DISCOUNT = 3;
const STRANGERS = 5;
const MONTH_MS = 30 * DAY_MS;

const monthsAfter = (model: Traits, anchor: Traits): number =>
  (Date.parse(model.releaseDate ?? '') - Date.parse(anchor.releaseDate ?? '')) / MONTH_MS || 0;

/** A model's likely numbers, up to `bestScore`: by the most alike of its family, or else the median of a few others. */
export function estimateFrom(anchors: readonly Anchor[], model: Traits, bestScore: number): Point | undefined {
  const kin = anchors.filter(({ family }) => family !== undefined && family === model.family);
  // On a long list the cheapest unknown is seldom any good. On a vendor's short one it is the small model.
  const isOneOfMany = kin.length === 0 && anchors.length >= STRANGERS;
  const guesses = (kin.length > 0 ? kin : anchors)
    .map((anchor) => {
      const ratio = model.priceUsd / anchor.priceUsd;
      const slope = isOneOfMany && ratio < 1 ? STRANGER_POINTS_PER_TENTH : POINTS_PER_TENFOLD_PRICE;
      const byPrice = slope * Math.log10(ratio);
      const byAge = POINTS_PER_MONTH * monthsAfter(model, anchor);
      return {
        id: anchor.id,
        distance: Math.abs(byPrice) + Math.abs(byAge),
        score:
          anchor.score + Math.min(byPrice, MOST_FOR_BEING_DEARER) + Math.min(byAge, byAge / 2, MOST_FOR_BEING_NEWER),
        costPerTaskUsd: anchor.costPerTaskUsd * ratio,
      };
    })
    .sort((a, b) => a.distance - b.distance || compare(a.id, b.id) || a.score - b.score)
    .slice(0, kin.length > 0 ? 1 : STRANGERS)
    .sort((a, b) => a.score - b.score);
  const guess = guesses[Math.floor((guesses.length - 1) / 2)];
  if (!guess) return undefined;
  const score = Math.min(guess.score, bestScore) - (kin.length > 0 ? 0 : STRANGER_DISCOUNT);
  return { score: Math.max(Math.round(score * 10) / 10, 0), costPerTaskUsd: guess.costPerTaskUsd };
}
