import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Grouping } from '../../domain/money/groupings.js';
import { sumOf } from '../../domain/money/tally.js';
import { dimensionsFor } from '../../domain/money/usage-report.js';
import { isDelegated, tokensOf, totalsOf, type UsageTotals } from '../../domain/money/usage-totals.js';
import type {
  AttemptFilter,
  CountedGroups,
  Decision,
  Dimension,
  Group,
  ModelCatalog,
  Needs,
  Result,
} from '../../ports/index.js';
import { claudeGroupsIn, claudeUsageOf, type ClaudeUsage } from './claude-usage.js';
import { savingOf, type Saving } from './saving.js';

/** Who did the work, and what delegating saved. A part with no calls is absent. */
export interface Shares {
  /** These three are the parts of the total. */
  readonly tiers?: UsageTotals;
  readonly judge?: UsageTotals;
  readonly standIn?: UsageTotals;
  /** `tokenShare` is its part of all tokens, its own and the total's. */
  readonly claude?: ClaudeUsage & { readonly tokenShare: number };
  readonly saving?: Saving;
}

/** Read apart: splitting a report's groups, which go by task, by these too takes longer than a second reading. */
const SAVING_DIMENSIONS: readonly Dimension[] = ['route', 'outcome', 'model', 'session', 'sessionModel'];

export interface Reading {
  readonly groups: readonly Group[];
  readonly decisions: readonly Decision[];
  readonly shares: Shares;
}

export function partsOf(
  { groups, counted }: CountedGroups,
  catalog: ModelCatalog | undefined,
): Pick<Shares, 'tiers' | 'judge' | 'standIn'> {
  function part(isOfIt: (group: Pick<Group, 'by'>) => boolean): UsageTotals | undefined {
    const own = groups.filter(isOfIt);
    const tasks = counted?.filter(({ routes }) => routes.some((route) => isOfIt({ by: { route } })));
    return own[0] && totalsOf(own, catalog, tasks);
  }
  return {
    tiers: part(isDelegated),
    judge: part(({ by }) => by.route === 'judge'),
    standIn: part(({ by }) => by.route === 'stand-in'),
  };
}

/** A reading of the ledger, whose groups serve a report by any of `groupings`. */
export async function reportShares(
  ports: Needs<'catalog' | 'store'>,
  filter: AttemptFilter,
  groupings: readonly Grouping[],
): Promise<Result<Reading>> {
  const { store } = ports;
  const own = await claudeGroupsIn(store, filter);
  if (isLeft(own)) return own;
  const claude = claudeUsageOf(own.right);
  const read = await store.groups(filter, groupings.flatMap(dimensionsFor));
  if (isLeft(read)) return read;
  const bySession = claude ? await store.groups(filter, SAVING_DIMENSIONS) : right([]);
  if (isLeft(bySession)) return bySession;
  const decisions = claude || groupings.includes('route') ? await store.decisions(filter) : right([]);
  if (isLeft(decisions)) return decisions;

  const [groups, catalog] = [read.right, await ports.catalog.models()];
  const ownTokens = sumOf(own.right, (group) => (group.kind === 'handover' ? 0 : tokensOf(group)));
  const shares = {
    ...partsOf({ groups }, catalog),
    claude: claude && { ...claude, tokenShare: ownTokens / Math.max(1, ownTokens + sumOf(groups, tokensOf)) },
    saving: savingOf(bySession.right, own.right, decisions.right, catalog),
  };
  return right({ groups, decisions: decisions.right, shares });
}
