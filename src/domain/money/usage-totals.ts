import type { Cost, Group, ModelCatalog, Sums, TaskCount, Usage } from '../../ports/index.js';
import { modelIn } from '../known/model-facts.js';
import { toUsd } from './amounts.js';
import { NO_USAGE, promptTokens, ratesAt, valueAt } from './pricing.js';
import { groupBy, sumOf } from './tally.js';

export interface UsageTotals {
  /** Attempts that were answered. */
  readonly requests: number;
  readonly failedAttempts: number;
  /** Attempts whose tokens are sonata's estimate, since the gateway gave no count. */
  readonly estimatedAttempts: number;
  readonly pricedUsd: number;
  readonly coveredUsd: number;
  readonly unpricedTokens: number;
  /** Fresh input only. */
  readonly inputTokens: number;
  readonly cacheReadTokens: number;
  readonly cacheWriteTokens: number;
  readonly outputTokens: number;
  /** A part of the output. */
  readonly reasoningTokens: number;
  /** The share of prompt tokens that were read from a cache. */
  readonly cacheHitRate: number | null;
  /** Delegated tasks that had a part in this work. */
  readonly tasks: number;
  readonly pricedUsdPerTask: number | null;
  readonly coveredUsdPerTask: number | null;
  /** An estimate: the same tokens at the list price of each session's Claude model. */
  readonly claudeEstimateUsd: number | null;
  /** The share of the tokens that the estimate covers: those whose session's model and its price are known. */
  readonly claudeEstimateShare: number;
  /** Slips that were mended in replies. A reply counts once for each kind. */
  readonly mends: number;
}

export const tokensOf = ({ sums }: { readonly sums: Usage }): number => promptTokens(sums) + sums.output;

/** A verdict is no work that Claude was spared, and a stand-in works only when Claude cannot. */
export const isDelegated = ({ by }: Pick<Group, 'by'>): boolean => by.route !== 'judge' && by.route !== 'stand-in';

export function claudeEstimate(
  groups: readonly Group[],
  catalog: ModelCatalog | undefined,
): { amount: number; tokens: number } {
  const estimate = { amount: 0, tokens: 0 };
  // Summed before they are priced, so that the rounding does not depend on how finely a ledger splits its groups.
  for (const [sessionModel, own] of groupBy(groups, ({ by }) => by.sessionModel)) {
    const price = sessionModel && modelIn(catalog?.providers.get('anthropic'), sessionModel)?.price;
    if (!price) continue;
    const sum = (field: keyof Sums): number => sumOf(own, ({ sums }) => sums[field] ?? 0);
    const sums = {
      ...NO_USAGE,
      input: sum('input'),
      cacheRead: sum('cacheRead'),
      cacheWrite: sum('cacheWrite'),
      output: sum('output'),
    };
    const { amount, unpricedTokens } = valueAt(ratesAt({ source: 'catalog', price }, 0, 0), sums);
    estimate.amount += amount;
    estimate.tokens += tokensOf({ sums }) - unpricedTokens;
  }
  return estimate;
}

export type TokensAndCost = Pick<
  UsageTotals,
  'pricedUsd' | 'coveredUsd' | 'cacheHitRate' | `${'unpriced' | 'input' | 'cacheRead' | 'cacheWrite' | 'output'}Tokens`
>;

export function tokensAndCost(groups: readonly { readonly sums: Usage & Cost }[]): TokensAndCost {
  const sum = (field: keyof (Usage & Cost)): number => sumOf(groups, ({ sums }) => sums[field] ?? 0);
  const prompt = sumOf(groups, ({ sums }) => promptTokens(sums));
  return {
    pricedUsd: toUsd(sum('priced')),
    coveredUsd: toUsd(sum('covered')),
    unpricedTokens: sum('unpricedTokens'),
    inputTokens: sum('input'),
    cacheReadTokens: sum('cacheRead'),
    cacheWriteTokens: sum('cacheWrite'),
    outputTokens: sum('output'),
    cacheHitRate: prompt > 0 ? sum('cacheRead') / prompt : null,
  };
}

/**
 * Adds groups up in whole units, and turns to dollars last. They must be split by route and session model, and by task
 * unless the ledger has counted the tasks that had a part in them.
 */
export function totalsOf(
  groups: readonly Group[],
  catalog: ModelCatalog | undefined,
  counted?: readonly TaskCount[],
): UsageTotals {
  const sum = (field: keyof Sums): number => sumOf(groups, ({ sums }) => sums[field] ?? 0);
  const delegated = groups.filter(({ by, isOfTasks }) => isOfTasks ?? by.task !== undefined);
  const tasks = counted ? sumOf(counted, ({ tasks }) => tasks) : new Set(delegated.map(({ by }) => by.task)).size;
  const perTask = (field: 'priced' | 'covered'): number | null =>
    tasks > 0 ? toUsd(Math.round(sumOf(delegated, ({ sums }) => sums[field]) / tasks)) : null;
  const claude = claudeEstimate(groups.filter(isDelegated), catalog);
  const { cacheHitRate, ...amounts } = tokensAndCost(groups);
  // The CSV's columns are in this order.
  return {
    requests: sum('answered'),
    failedAttempts: sum('attempts') - sum('answered'),
    estimatedAttempts: sum('estimated'),
    ...amounts,
    reasoningTokens: sum('reasoning'),
    cacheHitRate,
    tasks,
    pricedUsdPerTask: perTask('priced'),
    coveredUsdPerTask: perTask('covered'),
    claudeEstimateUsd: claude.tokens > 0 ? toUsd(claude.amount) : null,
    claudeEstimateShare: claude.tokens > 0 ? claude.tokens / sumOf(groups, tokensOf) : 0,
    mends: sum('mends'),
  };
}
