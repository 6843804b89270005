// The method is in docs/money.md.
import { toUsd } from '../../domain/money/amounts.js';
import { groupBy, sumOf } from '../../domain/money/tally.js';
import { claudeEstimate, isDelegated, tokensOf } from '../../domain/money/usage-totals.js';
import type { ClaudeCallKind, ClaudeGroup, Cost, Decision, Group, ModelCatalog } from '../../ports/index.js';

/** Money and a plan's allowance are saved apart. Either may be negative. */
export interface Amounts {
  readonly pricedUsd: number;
  readonly coveredUsd: number;
}

export type SavingCost = 'tiers' | 'handovers' | 'relays' | 'judge' | 'safety' | 'autoRoute';

/** An estimate: `onClaude` less all the `costs`. */
export interface Saving extends Amounts {
  readonly onClaude: Amounts;
  readonly costs: Readonly<Record<SavingCost, Amounts>>;
  /** The share of the delegated tokens that it covers: those whose cost is known, both on their model and on Claude. */
  readonly share: number;
}

type Spent = Partial<Pick<Cost, 'priced' | 'covered'>>;

function amountsOf(gains: readonly Spent[], losses: readonly Spent[] = []): Amounts {
  const net = (kind: keyof Spent): number =>
    toUsd(sumOf(gains, (gain) => gain[kind] ?? 0) - sumOf(losses, (loss) => loss[kind] ?? 0));
  return { pricedUsd: net('priced'), coveredUsd: net('covered') };
}

/** How most calls of each session's main thread were paid for. */
function billingBySession(claude: readonly ClaudeGroup[]): Map<string | undefined, ClaudeGroup['billing']> {
  const mains = claude.filter(({ kind, session }) => kind === 'main' && session !== undefined);
  return new Map(mains.sort((a, b) => a.sums.calls - b.sums.calls).map(({ session, billing }) => [session, billing]));
}

/** `groups` must be split by route, outcome, model, session and session model. */
export function savingOf(
  groups: readonly Group[],
  claude: readonly ClaudeGroup[],
  decisions: readonly Decision[],
  catalog: ModelCatalog | undefined,
): Saving | undefined {
  const billings = billingBySession(claude);
  const delegated = groups.filter(isDelegated);
  const known = delegated.filter(({ by }) => billings.has(by.session));
  const compared = known.filter((group) => group.sums.unpricedTokens === 0 && claudeEstimate([group], catalog).tokens);
  if (compared.length === 0) return undefined;

  // A failed call cost money, and did no work that Claude was spared.
  const done = compared.filter(({ by }) => by.outcome === 'answered');
  const onClaude = [...groupBy(done, ({ by }) => billings.get(by.session) ?? 'priced')].map(([billing, members]) => ({
    [billing]: claudeEstimate(members, catalog).amount,
  }));
  const ofClaude = (kind: ClaudeCallKind): Spent[] =>
    claude.flatMap((group) => (group.kind === kind ? group.sums : []));
  const costs: Record<SavingCost, Spent[]> = {
    tiers: compared.map(({ sums }) => sums),
    handovers: ofClaude('handover'),
    relays: ofClaude('relay'),
    judge: groups.flatMap(({ by, sums }) => (by.route === 'judge' ? sums : [])),
    safety: ofClaude('safety'),
    autoRoute: decisions.map(({ cost }) => ({ priced: cost })),
  };
  const each = Object.entries(costs).map(([name, spent]) => [name, amountsOf(spent)]);
  return {
    ...amountsOf(onClaude, Object.values(costs).flat()),
    onClaude: amountsOf(onClaude),
    costs: Object.fromEntries(each) as Saving['costs'],
    share: sumOf(compared, tokensOf) / sumOf(delegated, tokensOf),
  };
}
