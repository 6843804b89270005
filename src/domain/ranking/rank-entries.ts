import type { Candidate, Tier } from '../../ports/index.js';
import { frontierOf, kneeOf, wastefulTailOf, type Point } from './frontier.js';
import { byEffort, byPreference, byStrength, byValue, isAvoided, sortedBy } from './orders.js';
import type { Entry, Preferences, ScoredEntry, SortKey } from './orders.js';
import { AVOIDED, KNEE, WASTEFUL, whyByStrength, whyByValue, whyUnscored, type Reason } from './reasons.js';

export interface RankedCandidate {
  readonly candidate: Candidate;
  /** Absent for an unscored candidate. */
  readonly score?: number;
  readonly costPerTaskUsd?: number;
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

/** Orders a list of scored models for each tier. The result does not depend on the order of `entries`. */
export function rankEntries(entries: readonly Entry[], preferences: Preferences = {}): Ranking {
  const avoided = (entry: Entry): boolean => isAvoided(entry, preferences);
  const preferred = byPreference(preferences);
  const byTies: SortKey<Entry> = (entry) => [...byEffort(entry), ...preferred(entry)];
  const unscored = sortedBy(
    entries.filter((entry) => !isScored(entry)),
    preferred,
  );
  const scored = sortedBy(entries.filter(isScored), (entry) => [Number(avoided(entry)), ...byTies(entry)]);

  const frontier = frontierOf(scored);
  const knee = kneeOf(frontier);
  const tail = wastefulTailOf(frontier);
  // By its numbers, since one model at two gateways is one point.
  const isWasteful = ({ score, costPerTaskUsd }: Point): boolean =>
    tail.some((point) => point.score === score && point.costPerTaskUsd === costPerTaskUsd);
  const isDemoted = (entry: ScoredEntry): boolean => avoided(entry) || isWasteful(entry);
  const order = (by: SortKey<ScoredEntry>): ScoredEntry[] =>
    sortedBy(scored, (entry) => [Number(avoided(entry)), Number(isWasteful(entry)), ...by(entry), ...byTies(entry)]);

  function explain(ordered: readonly ScoredEntry[], reason: Reason, leader?: ScoredEntry): RankedCandidate[] {
    const peers = ordered.filter((entry) => !isDemoted(entry));
    const whyOf = (entry: Entry): string => {
      if (avoided(entry)) return AVOIDED;
      if (!isScored(entry)) return whyUnscored(entry);
      if (isWasteful(entry)) return WASTEFUL;
      return entry === leader ? KNEE : reason(entry, peers);
    };
    const all = [...(leader ? [leader] : []), ...ordered.filter((entry) => entry !== leader), ...unscored];
    return [...all.filter((entry) => !avoided(entry)), ...all.filter(avoided)].map((entry) => ({
      candidate: entry.candidate,
      ...(isScored(entry) && { score: entry.score, costPerTaskUsd: entry.costPerTaskUsd }),
      why: whyOf(entry),
    }));
  }

  const valued = order(byValue(scored));
  const cap = SIMPLE_COST_RATIO * Math.max(valued[0]?.costPerTaskUsd ?? 0, 0) * ROUNDING;
  const cheap = valued.filter(({ costPerTaskUsd }) => costPerTaskUsd <= cap);
  const plotted = (entry: ScoredEntry): FrontierPoint => {
    const { candidate, score, costPerTaskUsd } = entry;
    return { candidate, score, costPerTaskUsd, isWasteful: isWasteful(entry) };
  };
  return {
    simple: explain(cheap, whyByValue),
    normal: explain(valued, whyByValue, knee && !isDemoted(knee) ? knee : undefined),
    complex: explain(order(byStrength(knee)), whyByStrength),
    frontier: frontier.map(plotted),
    knee: knee && plotted(knee),
  };
}
