// The method is in docs/money.md.
// Not counted: Claude's long-context rates, later turns that read a brief or a report from the cache, and the task and
// report of a `sonata dispatch` that Claude runs itself. The size of a brief or a report is estimated from its length.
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

function tokensBySession(groups: readonly Group[]): Map<string | undefined, number> {
  return new Map(
    [...groupBy(groups, ({ by }) => by.session)].map(([session, members]) => [session, sumOf(members, tokensOf)]),
  );
}

/** Gives the part of a session's other costs that goes with its `compared` work, by tokens. */
function apportioning(
  compared: readonly Group[],
  delegated: readonly Group[],
): (session: string | undefined, spent: Spent) => Spent {
  const [parts, wholes] = [tokensBySession(compared), tokensBySession(delegated)];
  return (session, { priced = 0, covered = 0 }) => {
    const share = (parts.get(session) ?? 0) / Math.max(1, wholes.get(session) ?? 0);
    return { priced: Math.round(priced * share), covered: Math.round(covered * share) };
  };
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
  const partOf = apportioning(compared, delegated);
  const ofClaude = (kind: ClaudeCallKind): Spent[] =>
    claude.flatMap((group) => (group.kind === kind ? partOf(group.session, group.sums) : []));
  const costs: Record<SavingCost, Spent[]> = {
    tiers: compared.map(({ sums }) => sums),
    handovers: ofClaude('handover'),
    relays: ofClaude('relay'),
    judge: groups.flatMap(({ by, sums }) => (by.route === 'judge' ? partOf(by.session, sums) : [])),
    safety: ofClaude('safety'),
    autoRoute: decisions.map(({ session, cost }) => partOf(session, { priced: cost })),
  };
  const each = Object.entries(costs).map(([name, spent]) => [name, amountsOf(spent)]);
  return {
    ...amountsOf(onClaude, Object.values(costs).flat()),
    onClaude: amountsOf(onClaude),
    costs: Object.fromEntries(each) as Saving['costs'],
    share: sumOf(compared, tokensOf) / sumOf(delegated, tokensOf),
  };
}
