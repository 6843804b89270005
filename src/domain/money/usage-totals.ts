import type { Cost, Group, ModelCatalog, Sums, TaskCount, Usage } from '../../ports/index.js';
import { modelIn } from '../known/model-facts.js';
import { toUsd } from './amounts.js';
import { promptTokens, ratesAt, valueAt } from './pricing.js';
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

interface Summed {
  readonly sums: Usage & Cost & Partial<Sums>;
}

/** Each field is spelt out: a team's report has so many rows that finding fields by name would take seconds. */
function addedUp(groups: readonly Summed[]): Required<Sums> {
  const all = {
    input: 0,
    cacheRead: 0,
    cacheWrite: 0,
    output: 0,
    reasoning: 0,
    priced: 0,
    covered: 0,
    unpricedTokens: 0,
    attempts: 0,
    answered: 0,
    estimated: 0,
    mends: 0,
  };
  for (const { sums } of groups) {
    all.input += sums.input;
    all.cacheRead += sums.cacheRead;
    all.cacheWrite += sums.cacheWrite;
    all.output += sums.output;
    all.reasoning += sums.reasoning;
    all.priced += sums.priced;
    all.covered += sums.covered;
    all.unpricedTokens += sums.unpricedTokens;
    all.attempts += sums.attempts ?? 0;
    all.answered += sums.answered ?? 0;
    all.estimated += sums.estimated ?? 0;
    all.mends += sums.mends ?? 0;
  }
  return all;
}

export function claudeEstimate(
  groups: readonly Group[],
  catalog: ModelCatalog | undefined,
): { amount: number; tokens: number } {
  const estimate = { amount: 0, tokens: 0 };
  // Summed before they are priced, so that the rounding does not depend on how finely a ledger splits its groups.
  for (const [sessionModel, own] of groupBy(groups, ({ by }) => by.sessionModel)) {
    const price = sessionModel && modelIn(catalog?.providers.get('anthropic'), sessionModel)?.price;
    if (!price) continue;
    const sums = addedUp(own);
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

export function tokensAndCost(groups: readonly Summed[]): TokensAndCost {
  const sums = addedUp(groups);
  const prompt = promptTokens(sums);
  return {
    pricedUsd: toUsd(sums.priced),
    coveredUsd: toUsd(sums.covered),
    unpricedTokens: sums.unpricedTokens,
    inputTokens: sums.input,
    cacheReadTokens: sums.cacheRead,
    cacheWriteTokens: sums.cacheWrite,
    outputTokens: sums.output,
    cacheHitRate: prompt > 0 ? sums.cacheRead / prompt : null,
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
  const sums = addedUp(groups);
  const delegated = groups.filter(({ by, isOfTasks }) => isOfTasks ?? by.task !== undefined);
  const ofTasks = addedUp(delegated);
  const tasks = counted ? sumOf(counted, ({ tasks }) => tasks) : new Set(delegated.map(({ by }) => by.task)).size;
  const perTask = (amount: number): number | null => (tasks > 0 ? toUsd(Math.round(amount / tasks)) : null);
  const claude = claudeEstimate(groups.filter(isDelegated), catalog);
  const { cacheHitRate, ...amounts } = tokensAndCost([{ sums }]);
  // The CSV's columns are in this order.
  return {
    requests: sums.answered,
    failedAttempts: sums.attempts - sums.answered,
    estimatedAttempts: sums.estimated,
    ...amounts,
    reasoningTokens: sums.reasoning,
    cacheHitRate,
    tasks,
    pricedUsdPerTask: perTask(ofTasks.priced),
    coveredUsdPerTask: perTask(ofTasks.covered),
    claudeEstimateUsd: claude.tokens > 0 ? toUsd(claude.amount) : null,
    claudeEstimateShare: claude.tokens > 0 ? claude.tokens / tokensOf({ sums }) : 0,
    mends: sums.mends,
  };
}
