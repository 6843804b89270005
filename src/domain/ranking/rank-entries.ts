import type { Candidate, Tier } from '../../ports/index.js';
import { frontierOf, kneeOf, wastefulTailOf, type Point } from './frontier.js';
import { byEffort, byPreference, byStrength, byValue, isAvoided, SMALL_GAIN, sortedBy } from './orders.js';
import type { Entry, Preferences, ScoredEntry, SortKey } from './orders.js';
import { hasPrice, orderedByPrice } from './price-orders.js';
import {
  AVOIDED,
  CHEAPER,
  KNEE,
  WASTEFUL,
  whyByIndexValue,
  whyByStrength,
  whyByValue,
  whyUnscored,
  type Reason,
} from './reasons.js';

export interface RankedCandidate {
  readonly candidate: Candidate;
  /** Absent for an unscored candidate. */
  readonly score?: number;
  readonly costPerTaskUsd?: number;
  /** No benchmark ran it: its numbers come from its price and the models most like it. */
  readonly isEstimated?: boolean;
  /** Why it has this place, in a few words. */
  readonly why: string;
}

export interface FrontierPoint extends Point {
  readonly candidate: Candidate;
  readonly isWasteful: boolean;
}

export interface Ranking extends Readonly<Record<Tier, readonly RankedCandidate[]>> {
  /** By rising cost. */
  readonly frontier: readonly FrontierPoint[];
  readonly knee?: FrontierPoint;
}

/** `simple` holds what costs at most this many times its best value. */
const SIMPLE_COST_RATIO = 12;
/** 12 × 0.3 is just under 3.6 in floating point. */
const ROUNDING = 1 + 1e-9;

const isScored = (entry: Entry): entry is ScoredEntry =>
  Number.isFinite(entry.score) && Number.isFinite(entry.costPerTaskUsd);

const withinCostOf = <E extends Entry>(first: Entry | undefined, entries: readonly E[]): E[] =>
  entries.filter(
    ({ costPerTaskUsd = 0 }) =>
      !(costPerTaskUsd > SIMPLE_COST_RATIO * Math.max(first?.costPerTaskUsd ?? 0, 0) * ROUNDING),
  );

/** On an index, a model further below another than this is no substitute for it, even on simple work. */
const FAR_WEAKER = 15;

const isCheapSubstitute = (entry: Point, strongest: Point): boolean =>
  entry.costPerTaskUsd > 0 &&
  entry.costPerTaskUsd <= strongest.costPerTaskUsd / 2 &&
  entry.score >= strongest.score - FAR_WEAKER;

/** Orders a list of scored models for each tier. The result does not depend on the order of `entries`. */
export function rankEntries(entries: readonly Entry[], preferences: Preferences = {}): Ranking {
  const avoided = (entry: Entry): boolean => isAvoided(entry, preferences);
  const preferred = byPreference(preferences);
  const byTies: SortKey<Entry> = (entry) => [...byEffort(entry), ...preferred(entry)];
  const unscored = entries.filter((entry) => !isScored(entry));
  const scored = sortedBy(entries.filter(isScored), (entry) => [
    Number(avoided(entry)),
    Number(entry.isEstimated ?? false),
    ...byTies(entry),
  ]);
  const byWorth = byValue(scored, preferences);

  const frontier = frontierOf(scored);
  // An index runs down to models that nobody would use, and they would drag the knee down with them.
  const bestValue = preferences.isIndex ? sortedBy(frontier, byWorth)[0] : undefined;
  const useful = frontier.filter(({ score }) => score >= (bestValue?.score ?? -Infinity));
  // Its ends then lead `simple` and `complex` already.
  const knee = kneeOf(useful, !preferences.isIndex);
  const tail = wastefulTailOf(useful);
  const lastThatPays = useful.at(-1 - tail.length);
  // By its numbers, since one model at two gateways is one point.
  const isWasteful = ({ score, costPerTaskUsd }: Point): boolean =>
    tail.some((point) => point.score === score && point.costPerTaskUsd === costPerTaskUsd);
  const gainsLittle = ({ score }: Point): boolean =>
    tail.length > 0 && !!lastThatPays && score > lastThatPays.score && score <= lastThatPays.score + SMALL_GAIN;
  const order = (by: SortKey<ScoredEntry>): ScoredEntry[] =>
    sortedBy(scored, (entry) => [
      Number(avoided(entry)),
      ...by(entry),
      Number(entry.isEstimated ?? false),
      ...byTies(entry),
    ]);

  function unscoredIn(tier: Tier): Entry[] {
    const ordered = orderedByPrice(unscored, tier, preferred);
    const cheapest = ordered.find((entry) => hasPrice(entry) && !avoided(entry));
    return tier === 'simple' && scored.length === 0 && cheapest ? withinCostOf(cheapest, ordered) : ordered;
  }

  function explain(tier: Tier, ordered: readonly ScoredEntry[], leader?: ScoredEntry): RankedCandidate[] {
    const isHeldBack = tier === 'complex' ? gainsLittle : isWasteful;
    const whyByWorth = preferences.isIndex ? whyByIndexValue : whyByValue;
    const reason: Reason = tier === 'complex' ? whyByStrength : whyByWorth;
    const peers = ordered.filter((entry) => !avoided(entry) && !isHeldBack(entry));
    const whyOf = (entry: Entry): string => {
      if (avoided(entry)) return AVOIDED;
      if (!isScored(entry)) return whyUnscored(entry);
      const whyFirst = tier === 'simple' ? CHEAPER : KNEE;
      const placed = entry === leader ? whyFirst : undefined;
      const why = isHeldBack(entry) ? WASTEFUL : (placed ?? reason(entry, peers));
      return entry.isEstimated ? `estimated: ${why}` : why;
    };
    const all = [...(leader ? [leader] : []), ...ordered.filter((entry) => entry !== leader), ...unscoredIn(tier)];
    return [...all.filter((entry) => !avoided(entry)), ...all.filter(avoided)].map((entry) => ({
      candidate: entry.candidate,
      ...(isScored(entry) && { score: entry.score, costPerTaskUsd: entry.costPerTaskUsd }),
      ...(entry.isEstimated && { isEstimated: true }),
      why: whyOf(entry),
    }));
  }

  const valued = order((entry) => [Number(isWasteful(entry)), ...byWorth(entry)]);
  // A small gain counts for nothing, which puts its dear row just after those that are about as strong.
  const strongest = order((entry) =>
    byStrength(knee)(lastThatPays && gainsLittle(entry) ? { ...entry, score: lastThatPays.score } : entry),
  );
  const [best] = valued;
  // Where the strongest is also the best value, `simple` would otherwise save nothing.
  const substitute =
    preferences.isIndex && best && best === strongest[0]
      ? valued.find((entry) => !avoided(entry) && isCheapSubstitute(entry, best))
      : undefined;
  const plotted = (entry: ScoredEntry): FrontierPoint => {
    const { candidate, score, costPerTaskUsd } = entry;
    return { candidate, score, costPerTaskUsd, isWasteful: isWasteful(entry) };
  };
  return {
    simple: explain('simple', withinCostOf(best, valued), substitute),
    normal: explain('normal', valued, knee && !avoided(knee) && !isWasteful(knee) ? knee : undefined),
    complex: explain('complex', strongest),
    frontier: frontier.map(plotted),
    knee: knee && plotted(knee),
  };
}
