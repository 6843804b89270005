import { toUsd } from '../../domain/money/amounts.js';
import { sumOf } from '../../domain/money/tally.js';
import type { Decision } from '../../ports/index.js';

/** Kept apart from the priced total, and from every cap. */
export interface ClassifierUsage {
  readonly decisions: number;
  readonly fallbacks: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly costUsd: number;
  readonly unpricedTokens: number;
}

export function classifierUsage(decisions: readonly Decision[]): ClassifierUsage {
  const sum = (amount: (decision: Decision) => number): number => sumOf(decisions, amount);
  return {
    decisions: decisions.length,
    fallbacks: sum(({ fallback }) => Number(fallback !== undefined)),
    inputTokens: sum(({ inputTokens }) => inputTokens),
    outputTokens: sum(({ outputTokens }) => outputTokens),
    costUsd: toUsd(sum(({ cost = 0 }) => cost)),
    unpricedTokens: sum(({ cost, inputTokens, outputTokens }) => (cost === undefined ? inputTokens + outputTokens : 0)),
  };
}
