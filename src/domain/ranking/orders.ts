// Each order compares a list of numbers that is worked out for one entry at a time, which makes it transitive.
import type { Candidate } from '../../ports/index.js';
import { EFFORTS } from '../config/effort.js';
import { compare, groupBy } from '../money/tally.js';
import type { Point } from './frontier.js';

/** One model at one effort level. It is ranked by its numbers only if it has both. */
export interface Entry extends Partial<Point> {
  readonly candidate: Candidate;
  readonly gateway?: string;
  /** As `2026-07-31`. It counts only where there is no score. */
  readonly releaseDate?: string;
  /** Its numbers are a guess, which its place then says. */
  readonly isEstimated?: boolean;
}

export type ScoredEntry = Entry & Point;

export interface Preferences {
  /** Their entries come last. */
  readonly avoidGateways?: readonly string[];
  /** Breaks ties. */
  readonly gatewayOrder?: readonly string[];
  /** Model keys, in the order that breaks the ties which are left. Otherwise the alphabet does. */
  readonly keyOrder?: readonly string[];
  /** The scores have an arbitrary zero, so only the differences between them count. */
  readonly isIndex?: boolean;
}

/** Lower numbers sort first. */
export type SortKey<E> = (entry: E) => readonly number[];

export function sortedBy<E extends Entry>(entries: readonly E[], keyOf: SortKey<E>): E[] {
  return entries
    .map((entry) => ({ entry, key: keyOf(entry) }))
    .sort(
      (a, b) =>
        a.key.reduce((order, part, index) => order || compare(part, b.key[index] ?? part), 0) ||
        compare(a.entry.candidate.key, b.entry.candidate.key) ||
        compare(a.entry.candidate.effort ?? '', b.entry.candidate.effort ?? ''),
    )
    .map(({ entry }) => entry);
}

export const isAvoided = ({ gateway }: Entry, { avoidGateways = [] }: Preferences): boolean =>
  gateway !== undefined && avoidGateways.includes(gateway);

export function byPreference({ gatewayOrder = [], keyOrder = [] }: Preferences): SortKey<Entry> {
  const gateways = new Map<string | undefined, number>(gatewayOrder.map((name, place) => [name, place]));
  const keys = new Map(keyOrder.map((key, place) => [key, place]));
  // A gateway left out stands in the middle. A tie with every listed one would make cycles.
  const neutral = (gatewayOrder.length - 1) / 2;
  return ({ gateway, candidate }) => [gateways.get(gateway) ?? neutral, keys.get(candidate.key) ?? Infinity];
}

export const byEffort: SortKey<Entry> = ({ candidate }) => [-EFFORTS.indexOf(candidate.effort ?? 'default')];

export const pointsPerDollar = ({ score, costPerTaskUsd }: Point): number =>
  costPerTaskUsd > 0 ? score / costPerTaskUsd : 0;

/** On an index, a model this many points higher is worth twice the price. */
const POINTS_PER_DOUBLING = 5;

/** Orders as worth per dollar does, wherever the index has its zero. */
const indexValue = ({ score, costPerTaskUsd }: Point): number =>
  costPerTaskUsd > 0 ? score - POINTS_PER_DOUBLING * Math.log2(costPerTaskUsd) : -Infinity;

/** Entries of one cost whose scores round alike are tied, at the value of the best of them. */
export function byValue(among: readonly ScoredEntry[], { isIndex }: Preferences): SortKey<ScoredEntry> {
  const tieOf = ({ score, costPerTaskUsd }: Point): string => `${costPerTaskUsd} ${Math.round(score)}`;
  const ties = groupBy(among, tieOf);
  const valueOf = isIndex ? indexValue : pointsPerDollar;
  return (entry) => {
    const score = Math.max(...(ties.get(tieOf(entry)) ?? [entry]).map((tied) => tied.score));
    return [-valueOf({ ...entry, score }), -score];
  };
}

/** Scores this close are within a benchmark's noise, so cost decides between them. */
const BAND_WIDTH = 3;

export const bandOf = ({ score }: Point): number => Math.round(score / BAND_WIDTH);

/** A wasteful step that gains more than this leaves the rows below it far weaker. */
export const SMALL_GAIN = 2 * BAND_WIDTH;

export const byStrength =
  (knee: Point | undefined): SortKey<ScoredEntry> =>
  (entry) => [Number(entry.score < (knee?.score ?? 0)), -bandOf(entry), entry.costPerTaskUsd, -entry.score];
