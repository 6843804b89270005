import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type {
  AttemptEnd,
  Balances,
  CallReport,
  Charges,
  LoadedConfig,
  Nanos,
  Rates,
  Reservation,
  Settlement,
  TeamCaps,
  Usage,
} from '../../ports/index.js';
import type { SpendPolicy } from '../config/surroundings.js';
import { DEAREST_SEARCH_USD } from '../known/search-fees.js';
import { dayOf, toNanos } from './amounts.js';
import { checkCaps, metersOf, teamMetersOf, type CapRefusal, type IsAwaited, type Meter } from './caps.js';
import { likelyUsage, type AverageUsage } from './estimates.js';
import { isFree, promptTokens, ratesAt, valueAt, worstCaseAt, type Valuation } from './pricing.js';
import { isFlatRate, type PaymentTerms, type TermsByConfig } from './terms.js';

/** Held for a model with no rates whose gateway may name a cost afterwards: dearer than nearly any model. */
const CEILING_RATES: Rates = { input: 30, output: 180 };
/** Held on top of the catalog's rates, which are those of the cheapest host that such a gateway may pick. */
const HEADROOM_RATES: Rates = { input: 1.5, output: 5 };
/**
 * Held for each web search that a call may run: the dearest fee, and the pages, which are billed as input. It is no
 * bound: the provider decides how much a search reads, and only two dialects can limit the number of searches.
 */
const SEARCH_FEE = toNanos(DEAREST_SEARCH_USD);
const SEARCH_TOKENS = 20_000;
/** About as many agents as run at once. */
const CROWD = 32;

/** What a gateway has said of a model's cost: nothing yet, that it names none, that it is nothing, or an amount. */
export type CostReports = 'unknown' | 'none' | 'zero' | 'charged';

export interface BillContext {
  readonly terms: TermsByConfig;
  readonly source: LoadedConfig;
  readonly machine: LoadedConfig | undefined;
  readonly team?: TeamCaps;
  readonly startedAt: number;
  readonly task?: string;
  readonly costReports?: CostReports;
  readonly isSearch?: boolean;
}

export interface CallBounds {
  readonly promptTokens: number;
  readonly promptTokensAtMost: number;
  readonly outputTokensAtMost: number;
  readonly searchesAtMost?: number;
  readonly asksHourCache?: boolean;
  /** That of the model's recent calls, by which this one is estimated if its process dies. */
  readonly average?: AverageUsage;
}

type Billed = Pick<CallReport, 'reportedUsd' | 'feesUsd'>;
export type CallRecord = Omit<AttemptEnd, 'cost' | 'rates' | 'priceSource'> & Billed;

/** One config's view of a call: the terms that it goes by, and the meters that it runs. */
interface ConfigView {
  readonly terms: PaymentTerms;
  readonly meters: readonly Meter[];
}

type Priced = Valuation & Pick<AttemptEnd, 'rates' | 'priceSource'>;

/** A project's own price runs the machine's and the team's meters too, so that it can raise what a call costs there. */
function viewsOf(
  { own, machine: vouched }: TermsByConfig,
  { source, machine, isUnconfirmed }: Omit<SpendPolicy, 'grants'>,
  { team, startedAt, task }: BillContext,
): ConfigView[] {
  const metersBy = (owner: LoadedConfig | undefined): Meter[] =>
    metersOf(owner, startedAt, task).map((meter) => ({ ...meter, isUnconfirmed }));
  const ofMachine = { terms: vouched, meters: [...metersBy(machine), ...teamMetersOf(team)] };
  if (source.scope !== 'project') return [ofMachine];
  return [ofMachine, { terms: own, meters: [...(own.priceList ? ofMachine.meters : []), ...metersBy(source)] }];
}

/** Where several views charge one account, the highest counts. */
function highestOf(entries: readonly (readonly [account: string, amount: Nanos])[]): Charges {
  const charges: Record<string, Nanos> = {};
  for (const [account, amount] of entries) charges[account] = Math.max(amount, charges[account] ?? 0);
  return charges;
}

/** Where several views limit one account, the lowest counts. */
function limitsOf(meters: readonly Meter[]): Charges {
  const limits: Record<string, Nanos> = {};
  for (const { account, limit } of meters)
    if (limit !== undefined) limits[account] = Math.min(limit, limits[account] ?? Infinity);
  return limits;
}

/** What one call costs, to whom, and whether the caps let it start. */
export class Bill {
  /** Those of the configs in use come first. */
  readonly #views: readonly ConfigView[];
  readonly #own: PaymentTerms;
  readonly #time: number;
  readonly #costReports: CostReports;
  readonly #isSearch: boolean;

  constructor(context: BillContext) {
    const { terms, startedAt, costReports = 'unknown', isSearch = false } = context;
    this.#views = [
      ...viewsOf(terms, context, context),
      ...(terms.others ?? []).flatMap((other) => [other.terms, terms].flatMap((by) => viewsOf(by, other, context))),
    ];
    this.#own = terms.own;
    this.#time = startedAt;
    this.#costReports = costReports;
    this.#isSearch = isSearch;
  }

  /** Whether the call can cost money, and so may not run unrecorded. */
  get isMetered(): boolean {
    return this.#views.some(({ terms }) => this.#canCharge(terms));
  }

  /** Where a cap is set that this call could count against, if one is. The machine's comes first. */
  get cappedBy(): string | undefined {
    const charged = this.#views.filter(({ terms }) => this.#canCharge(terms)).flatMap(({ meters }) => meters);
    const capped = charged.find(({ limit }) => limit !== undefined);
    return capped && (capped.file ?? "the team's database");
  }

  /** The accounts that `settle` reads. */
  get allowanceAccounts(): string[] {
    return this.#views.flatMap(({ terms: { plan } }) => (plan?.allowance === undefined ? [] : this.#accountOf(plan)));
  }

  /** The accounts that `reserve` reads. */
  get limitedAccounts(): string[] {
    const capped = this.#views.flatMap(({ meters }) => meters.filter(({ limit }) => limit !== undefined));
    return [...capped.map(({ account }) => account), ...this.allowanceAccounts];
  }

  /** Whether a crowd of such calls would fill a cap, so that a tighter bound is worth the work. */
  isNearCap(bounds: CallBounds, balances: Balances): boolean {
    return this.#views.some(({ terms, meters }) =>
      meters.some(({ account, limit }) => {
        if (limit === undefined || !this.#canCharge(terms)) return false;
        const { spent, reserved } = balances(account);
        return spent + reserved + CROWD * this.#worstCase(terms, bounds) >= limit;
      }),
    );
  }

  reserve(bounds: CallBounds, balances: Balances, isAwaited?: IsAwaited): Either<CapRefusal, Reservation> {
    const worstCase = (terms: PaymentTerms): Nanos => this.#worstCase(terms, bounds);
    const uncovered = this.#views.filter(
      ({ terms }) => this.#canCharge(terms) && !this.#fitsAllowance(terms, worstCase(terms), balances, 'now'),
    );
    const refusals = uncovered.flatMap(({ terms, meters }): CapRefusal[] => {
      const refusal = checkCaps(meters, balances, this.#time, isAwaited);
      if (!refusal) return [];
      const mayClear = this.#fitsAllowance(terms, worstCase(terms), balances, 'once-settled');
      return [mayClear ? { ...refusal, kind: 'cap-reserved' } : refusal];
    });
    const refusal = refusals.find(({ kind }) => kind === 'cap') ?? refusals[0];
    if (refusal) return left({ ...refusal, full: refusals.flatMap(({ full = [] }) => full) });
    const usage = likelyUsage(bounds.promptTokens, bounds.outputTokensAtMost, bounds.average);
    const ifOrphaned = this.settle({ outcome: 'orphaned', usage, isEstimated: true }, balances);
    const limits = limitsOf(uncovered.flatMap(({ meters }) => meters));
    return right({ held: this.#holds(worstCase), ifOrphaned, limits });
  }

  settle({ reportedUsd, feesUsd, ...record }: CallRecord, balances: Balances): Settlement {
    const price = (terms: PaymentTerms): Priced => this.#price(terms, record.usage, { reportedUsd, feesUsd });
    const { amount, unpricedTokens, rates, priceSource } = price(this.#own);
    const covered = this.#coveredPart(this.#own, amount, balances);
    return {
      end: { ...record, cost: { priced: amount - covered, covered, unpricedTokens }, rates, priceSource },
      charges: this.#charges((terms) => (terms === this.#own ? amount : price(terms).amount), balances),
    };
  }

  #canCharge(terms: PaymentTerms): boolean {
    if (isFlatRate(terms)) return false;
    const { priceList } = terms;
    if (!priceList || !isFree(ratesAt(priceList, this.#time, Infinity))) return true;
    // The catalog's $0 gives way to the gateway's own figure.
    return priceList.source === 'catalog' && (this.#costReports === 'charged' || this.#isSearch);
  }

  /** `once-settled` supposes that the calls in flight give back all that they hold. */
  #fitsAllowance({ plan }: PaymentTerms, worstCase: Nanos, balances: Balances, when: 'now' | 'once-settled'): boolean {
    if (!plan) return false;
    const { spent, reserved } = balances(this.#accountOf(plan));
    return spent + (when === 'now' ? reserved : 0) + worstCase <= (plan.allowance ?? 0);
  }

  #worstCase({ priceList }: PaymentTerms, bounds: CallBounds): Nanos {
    const { searchesAtMost = Number(this.#isSearch) } = bounds;
    const prompt = bounds.promptTokensAtMost + searchesAtMost * SEARCH_TOKENS;
    const at = (rates: Rates): Nanos => worstCaseAt(rates, prompt, bounds.outputTokensAtMost, bounds.asksHourCache);
    const listed = (priceList ? at(ratesAt(priceList, this.#time, prompt)) : 0) + searchesAtMost * SEARCH_FEE;
    if (priceList?.source === 'config' || this.#costReports === 'none') return listed;
    return listed + at(priceList ? HEADROOM_RATES : CEILING_RATES);
  }

  /** A plan's call is held against the caps too, since calls that end sooner may use up the allowance. */
  #holds(worstCase: (terms: PaymentTerms) => Nanos): Charges {
    const accountsOf = ({ terms: { plan }, meters }: ConfigView): string[] => [
      ...meters.map(({ account }) => account),
      ...(plan ? [this.#accountOf(plan)] : []),
    ];
    const charging = this.#views.filter(({ terms }) => this.#canCharge(terms));
    return highestOf(
      charging.flatMap((view) => accountsOf(view).map((account) => [account, worstCase(view.terms)] as const)),
    );
  }

  /** A price that the user wrote comes first, then the gateway's own figure, then the catalog's. */
  #price({ priceList, plan }: PaymentTerms, usage: Usage, { reportedUsd, feesUsd = 0 }: Billed): Priced {
    // A plan that reports $0 has said that it covers the call, not what the call is worth.
    if (reportedUsd !== undefined && priceList?.source !== 'config' && !(plan && reportedUsd === 0))
      return { amount: toNanos(reportedUsd), unpricedTokens: 0, priceSource: 'reported' };
    const rates = priceList && ratesAt(priceList, this.#time, promptTokens(usage));
    const { amount, unpricedTokens } = valueAt(rates, usage);
    const fees = rates && isFree(rates) ? 0 : toNanos(feesUsd);
    return { amount: amount + fees, unpricedTokens, rates, priceSource: priceList?.source };
  }

  #accountOf(plan: { readonly name: string }): string {
    return `plan ${dayOf(this.#time).slice(0, 7)} ${plan.name}`;
  }

  #coveredPart({ plan }: PaymentTerms, amount: Nanos, balances: Balances): Nanos {
    if (plan?.allowance === undefined) return plan ? amount : 0;
    return Math.min(amount, Math.max(0, plan.allowance - balances(this.#accountOf(plan)).spent));
  }

  #charges(amountBy: (terms: PaymentTerms) => Nanos, balances: Balances): Charges {
    const charges: [string, Nanos][] = [];
    for (const { terms, meters } of this.#views) {
      const amount = amountBy(terms);
      const covered = this.#coveredPart(terms, amount, balances);
      if (terms.plan && covered > 0) charges.push([this.#accountOf(terms.plan), covered]);
      if (amount > covered) for (const { account } of meters) charges.push([account, amount - covered]);
    }
    return highestOf(charges);
  }
}
