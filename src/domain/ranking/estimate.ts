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

// Rules of thumb. A lower price or an earlier release counts against a model in full, and a higher price earns nothing.
const POINTS_PER_TENFOLD_PRICE = 8;
const POINTS_PER_MONTH = 1;
const MOST_FOR_BEING_NEWER = 3;
/** Another family says less of a model than its own does. */
const STRANGER_DISCOUNT = 3;
const STRANGERS = 5;
const MONTH_MS = 30 * DAY_MS;

const monthsAfter = (model: Traits, anchor: Traits): number =>
  (Date.parse(model.releaseDate ?? '') - Date.parse(anchor.releaseDate ?? '')) / MONTH_MS || 0;

/** A model's likely numbers: by the most alike of its family, or else the median of the most alike of any. */
export function estimateFrom(anchors: readonly Anchor[], model: Traits): Point | undefined {
  const kin = anchors.filter(({ family }) => family !== undefined && family === model.family);
  const guesses = (kin.length > 0 ? kin : anchors)
    .map((anchor) => {
      const ratio = model.priceUsd / anchor.priceUsd;
      const byPrice = POINTS_PER_TENFOLD_PRICE * Math.log10(ratio);
      const byAge = POINTS_PER_MONTH * monthsAfter(model, anchor);
      return {
        id: anchor.id,
        distance: Math.abs(byPrice) + Math.abs(byAge),
        score: anchor.score + Math.min(byPrice, 0) + Math.min(byAge, MOST_FOR_BEING_NEWER),
        costPerTaskUsd: anchor.costPerTaskUsd * ratio,
      };
    })
    .sort((a, b) => a.distance - b.distance || compare(a.id, b.id) || a.score - b.score)
    .slice(0, kin.length > 0 ? 1 : STRANGERS)
    .sort((a, b) => a.score - b.score);
  const guess = guesses[Math.floor((guesses.length - 1) / 2)];
  if (!guess) return undefined;
  // A guess never beats the best that was measured.
  const best = Math.max(...anchors.map(({ score }) => score));
  const score = Math.min(guess.score, best) - (kin.length > 0 ? 0 : STRANGER_DISCOUNT);
  return { score: Math.max(Math.round(score * 10) / 10, 0), costPerTaskUsd: guess.costPerTaskUsd };
}
