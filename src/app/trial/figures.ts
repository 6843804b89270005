import type { Interval, TrialScore } from '../../domain/ranking/trial-scores.js';
import { spendOf, type Spend } from './spend.js';

export interface TrialFigures {
  readonly key: string;
  /** Those that it had a fair go at. */
  readonly tasks: number;
  readonly solved: number;
  readonly interval: Interval;
  /** Absent when its harness did not say what it spent. */
  readonly cost?: Spend;
  readonly costPerSolved?: Spend;
  readonly meanDurationMs?: number;
}

export function figuresOf(key: string, score: TrialScore): TrialFigures {
  const { tasks, solved, interval, cost, costPerSolved, meanDurationMs } = score;
  const costs = {
    cost: score.isCostUnknown ? undefined : spendOf(cost),
    costPerSolved: costPerSolved && spendOf(costPerSolved),
  };
  return { key, tasks, solved, interval, ...costs, meanDurationMs };
}
