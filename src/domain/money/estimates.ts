import type { AttemptEnd, Usage } from '../../ports/index.js';
import { NO_USAGE, promptTokens } from './pricing.js';

/** What a model's calls tend to be like. */
export interface AverageUsage {
  readonly output: number;
  /** The share of a prompt that is read from a cache. */
  readonly cacheShare: number;
}

const MODEST: AverageUsage = { output: 500, cacheShare: 0.5 };
/** How much the latest call counts against all before it. */
const WEIGHT = 0.25;

export function averageAfter(usage: Usage, before: AverageUsage | undefined): AverageUsage {
  const latest: AverageUsage = { output: usage.output, cacheShare: usage.cacheRead / Math.max(1, promptTokens(usage)) };
  const blend = (name: keyof AverageUsage): number => (before ?? latest)[name] * (1 - WEIGHT) + latest[name] * WEIGHT;
  return { output: blend('output'), cacheShare: blend('cacheShare') };
}

/** The likely tokens of a call whose end nobody saw. */
export function likelyUsage(
  prompt: number,
  outputAtMost: number,
  { output, cacheShare }: AverageUsage = MODEST,
): Usage {
  const cacheRead = Math.round(prompt * cacheShare);
  return { ...NO_USAGE, input: prompt - cacheRead, cacheRead, output: Math.min(outputAtMost, Math.round(output)) };
}

type Figure = Pick<AttemptEnd, 'outcome' | 'isEstimated'>;

/** A gateway's count beats an estimate by the process that made the call, which beats one made in its absence. */
export const certaintyOf = ({ outcome, isEstimated }: Figure): number =>
  isEstimated ? Number(outcome !== 'orphaned') : 2;

/** Whether a second figure for one attempt takes the place of the one that is recorded. */
export const replaces = (next: Figure, recorded: Figure): boolean => certaintyOf(next) > certaintyOf(recorded);
