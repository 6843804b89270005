import { map, right } from 'fp-ts/lib/Either.js';
import { toUsd } from '../../domain/money/amounts.js';
import { promptTokens } from '../../domain/money/pricing.js';
import { sumOf } from '../../domain/money/tally.js';
import type { UsageTotals } from '../../domain/money/usage-totals.js';
import type { AttemptFilter, ClaudeCallKind, ClaudeGroup, Result, Store } from '../../ports/index.js';

/** A handover is a part of other calls, so it is not among them. */
const KINDS = ['main', 'subagent', 'relay', 'safety', 'side'] as const satisfies ClaudeCallKind[];
export type ClaudeKind = (typeof KINDS)[number];

type Counted = 'requests' | 'estimatedAttempts' | 'cacheHitRate' | 'pricedUsd' | 'coveredUsd';
export type Volume = Pick<UsageTotals, Counted | Exclude<keyof UsageTotals & `${string}Tokens`, 'reasoningTokens'>>;

/** Outside the total, and outside every cap. */
export interface ClaudeUsage {
  readonly total: Volume;
  readonly byKind: Readonly<Record<ClaudeKind, Volume>>;
}

function volumeOf(groups: readonly ClaudeGroup[]): Volume {
  const sum = (field: keyof ClaudeGroup['sums']): number => sumOf(groups, ({ sums }) => sums[field]);
  const prompt = sumOf(groups, ({ sums }) => promptTokens(sums));
  return {
    requests: sum('calls'),
    estimatedAttempts: sum('estimated'),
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

export const claudeGroupsIn = async (store: Store, filter: AttemptFilter): Promise<Result<ClaudeGroup[]>> =>
  (await store.claudeGroups?.(filter)) ?? right([]);

/** Nothing if Claude made no call. */
export function claudeUsageOf(groups: readonly ClaudeGroup[]): ClaudeUsage | undefined {
  const calls = groups.filter(({ kind }) => kind !== 'handover');
  if (calls.length === 0) return undefined;
  const byKind = KINDS.map((kind) => [kind, volumeOf(calls.filter((group) => group.kind === kind))]);
  return { total: volumeOf(calls), byKind: Object.fromEntries(byKind) as ClaudeUsage['byKind'] };
}

export const claudeUsage = async (store: Store, filter: AttemptFilter): Promise<Result<ClaudeUsage | undefined>> =>
  map(claudeUsageOf)(await claudeGroupsIn(store, filter));
