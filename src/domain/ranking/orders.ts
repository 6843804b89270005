// Each order compares a list of numbers that is worked out for one entry at a time, which makes it transitive.
import type { Candidate } from '../../ports/index.js';
import { EFFORTS } from '../config/effort.js';
import { compare, groupBy } from '../money/tally.js';
import type { Point } from './frontier.js';

/** One model at one effort level. It is ranked by its numbers only if it has both. */
export interface Entry extends Partial<Point> {
  readonly candidate: Candidate;
  readonly gateway?: string;
}

export type ScoredEntry = Entry & Point;

export interface Preferences {
  /** Their entries come last. */
  readonly avoidGateways?: readonly string[];
  /** Breaks ties. */
  readonly gatewayOrder?: readonly string[];
  /** Model keys, in the order that breaks the ties which are left. Otherwise the alphabet does. */
  readonly keyOrder?: readonly string[];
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

/** Entries of one cost whose scores round alike are tied, at the value of the best of them. */
export function byValue(among: readonly ScoredEntry[]): SortKey<ScoredEntry> {
  const tieOf = ({ score, costPerTaskUsd }: Point): string => `${costPerTaskUsd} ${Math.round(score)}`;
  const ties = groupBy(among, tieOf);
  return (entry) => {
    const score = Math.max(...(ties.get(tieOf(entry)) ?? [entry]).map((tied) => tied.score));
    return [-pointsPerDollar({ ...entry, score }), -score];
  };
}

/** Scores this close are within a benchmark's noise, so cost decides between them. */
const BAND_WIDTH = 3;

export const bandOf = ({ score }: Point): number => Math.round(score / BAND_WIDTH);

export const byStrength =
  (knee: Point | undefined): SortKey<ScoredEntry> =>
  (entry) => [Number(entry.score < (knee?.score ?? 0)), -bandOf(entry), entry.costPerTaskUsd, -entry.score];
