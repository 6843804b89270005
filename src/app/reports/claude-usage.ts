import { map, right } from 'fp-ts/lib/Either.js';
import { sumOf } from '../../domain/money/tally.js';
import { tokensAndCost, type TokensAndCost, type UsageTotals } from '../../domain/money/usage-totals.js';
import type { AttemptFilter, ClaudeCallKind, ClaudeGroup, Result, Store } from '../../ports/index.js';

/** A handover is a part of other calls, so it is not among them. */
const KINDS = ['main', 'subagent', 'relay', 'safety', 'side'] as const satisfies ClaudeCallKind[];
export type ClaudeKind = (typeof KINDS)[number];

export type Volume = TokensAndCost & Pick<UsageTotals, 'requests' | 'estimatedAttempts'>;

/** Outside the total, and outside every cap. */
export interface ClaudeUsage {
  readonly total: Volume;
  readonly byKind: Readonly<Record<ClaudeKind, Volume>>;
}

const volumeOf = (groups: readonly ClaudeGroup[]): Volume => ({
  requests: sumOf(groups, ({ sums }) => sums.calls),
  estimatedAttempts: sumOf(groups, ({ sums }) => sums.estimated),
  ...tokensAndCost(groups),
});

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
