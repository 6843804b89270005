import type { Either } from 'fp-ts/lib/Either.js';
import type { Effort, Level, Rates, Role, Tier } from './config.js';
import type { FailureKind, Usage } from './gateways.js';
import type { Result } from './problem.js';

/** An amount of money, as a whole number of billionths of a US dollar. */
export type Nanos = number;

/** How the candidate's list was chosen. */
export type RouteKind =
  /** By a tier's alias. */
  | 'manual'
  /** By the classifier. */
  | 'auto'
  /** By naming the model. */
  | 'model'
  /** By a run. */
  | 'dispatch'
  /** The judge gave a verdict. */
  | 'judge'
  /** A tier stood in for Claude at its usage limit. */
  | 'stand-in';

/** Why a candidate did not serve a request. */
export type CauseKind =
  | FailureKind
  | 'harness-only'
  | 'untrusted'
  | 'no-key'
  | 'no-images'
  | 'no-search'
  /** Spend has reached a cap. */
  | 'cap'
  /** Calls in flight have reserved what is left under a cap. */
  | 'cap-reserved'
  | 'ledger'
  /** The ledger is locked, or its disk is full. */
  | 'ledger-busy';

export interface PassedOver {
  readonly candidate: string;
  readonly kind: CauseKind;
  /** It was cooling after an earlier failure of this kind. */
  readonly isCooling?: boolean;
}

/** One call to one model. It holds no text of the prompt, the reply or a gateway's error. */
export interface AttemptStart {
  readonly id: string;
  /** Shared by the attempts of one request. */
  readonly requestId: string;
  readonly startedAt: number;
  /** The project's folder. */
  readonly project?: string;
  readonly session?: string;
  readonly agent?: string;
  readonly parentAgent?: string;
  /** The topmost agent above this one, or itself. */
  readonly task?: string;
  /** The model name that the client asked for. */
  readonly alias: string;
  readonly role?: Role;
  readonly tier?: Tier;
  readonly route: RouteKind;
  /** The key in `[models]`. */
  readonly model: string;
  readonly gateway: string;
  readonly modelId: string;
  readonly effort?: Effort;
  /** The Claude model of the session's main thread. */
  readonly sessionModel?: string;
  /** The candidates that were skipped, untried, since the request's previous attempt. */
  readonly passedOver: readonly PassedOver[];
}

/** Priced, covered and unpriced never mix. */
export interface Cost {
  readonly priced: Nanos;
  /** What subscription work would have cost at list prices. */
  readonly covered: Nanos;
  readonly unpricedTokens: number;
}

export type PriceSource = 'config' | 'reported' | 'catalog';

/** Amounts by account. An account is a running total that a cap or an allowance is checked against. */
export type Charges = Readonly<Record<string, Nanos>>;

/** `abandoned`: the client hung up, or another call answered first. `orphaned`: the process died. */
export type AttemptOutcome = 'answered' | 'abandoned' | 'orphaned' | FailureKind | 'no-search';

export interface AttemptEnd {
  readonly outcome: AttemptOutcome;
  readonly status?: number;
  readonly durationMs?: number;
  readonly sentLevel?: Level;
  readonly usage: Usage;
  readonly isEstimated: boolean;
  /** How many kinds of slip were mended in its reply. */
  readonly mends?: number;
  readonly cost: Cost;
  readonly rates?: Rates;
  readonly priceSource?: PriceSource;
}

export type Attempt = AttemptStart & AttemptEnd;

export interface Settlement {
  readonly end: AttemptEnd;
  readonly charges: Charges;
}

export interface Reservation {
  /** The most that the call can cost. */
  readonly held: Charges;
  /** What is recorded if its lease lapses. */
  readonly ifOrphaned: Settlement;
  /** The limits that the call needed room under. A store whose balances may be out of date checks them as it records. */
  readonly limits?: Charges;
}

export interface Balance {
  readonly spent: Nanos;
  /** Held by other calls in flight, in any process. */
  readonly reserved: Nanos;
}

export type Balances = (account: string) => Balance;

export interface AttemptFilter {
  readonly since?: number;
  readonly project?: string;
  readonly session?: string;
}

export type Dimension =
  | 'day'
  | 'outcome'
  /** Only a team's ledger has members. */
  | 'member'
  | keyof Pick<
      AttemptStart,
      | 'project'
      | 'session'
      | 'agent'
      | 'parentAgent'
      | 'task'
      | 'alias'
      | 'role'
      | 'tier'
      | 'route'
      | 'model'
      | 'gateway'
      | 'modelId'
      | 'effort'
      | 'sessionModel'
    >;

export interface Sums extends Omit<Usage, 'hourCacheWrite'>, Cost {
  readonly attempts: number;
  readonly answered: number;
  readonly estimated: number;
  readonly mends?: number;
}

export interface Group {
  readonly by: Readonly<Partial<Record<Dimension, string>>>;
  readonly firstAt: number;
  /** When its last call ended. */
  readonly lastAt: number;
  /** Of all its calls together. A dispatch run's calls are not timed. */
  readonly durationMs: number;
  readonly sums: Sums;
  /** Whether its calls are those of tasks, in a ledger that counts tasks in place of naming each. */
  readonly isOfTasks?: boolean;
}

/**
 * An agent or run that one candidate alone answered, with every token priced or covered, and what that candidate cost.
 * One that took over halfway did only a part of the task, and would look cheap.
 */
export interface WholeTask extends Pick<Group['by'], 'role' | 'tier'>, Pick<Cost, 'priced' | 'covered'> {
  readonly gateway: string;
  readonly modelId: string;
  /** `default` when it had none. */
  readonly effort: string;
}

export type FallbackReason =
  'no-key' | 'untrusted' | 'empty-task' | 'timeout' | 'unreachable' | 'refused' | 'invalid-answer' | 'low-confidence';

/** The tier of one auto-routed conversation, and how it came about. */
export interface Decision extends Pick<AttemptStart, 'project' | 'session' | 'agent'> {
  readonly conversation: string;
  readonly at: number;
  readonly role: Role;
  readonly tier: Tier;
  /** What the classifier chose, which is not `tier` after a fallback. */
  readonly choice?: Tier;
  readonly confidence?: number;
  readonly fallback?: FallbackReason;
  /** The status of a refusal. */
  readonly status?: number;
  readonly model?: string;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** Absent when it is unpriced. */
  readonly cost?: Nanos;
}

export type ClaudeCallKind =
  | 'main'
  | 'subagent'
  /** An agent that only hands its task to a run. */
  | 'relay'
  /** The client's own permission classifier. */
  | 'safety'
  /** The client's other calls, such as titles and web searches. */
  | 'side'
  /** No call, but the tokens in other calls that were a brief for a delegated task, or its report. */
  | 'handover';

/** The token counts of one of Claude's own replies. No cap counts them. */
export interface ClaudeCall extends Pick<
  Attempt,
  'startedAt' | 'project' | 'session' | 'usage' | 'cost' | 'isEstimated'
> {
  readonly kind: ClaudeCallKind;
  readonly model: string;
  /** A login covers it, and an API key pays for it. */
  readonly billing: 'priced' | 'covered';
}

export interface ClaudeGroup extends Pick<ClaudeCall, 'session' | 'kind' | 'billing'> {
  readonly sums: Omit<Sums, 'attempts' | 'answered' | 'mends'> & { readonly calls: number };
}

/** How long to wait for a ledger that is locked. Work that costs nothing need not wait for its row. */
export type Patience = 'full' | 'brief';

export interface Folded {
  readonly calls: number;
  /** The ledger's size. */
  readonly bytesBefore: number;
  readonly bytes: number;
}

/** The daily caps that bind a member of a team. */
export interface TeamCaps {
  readonly member: string;
  readonly teamCap?: Nanos;
  readonly memberCap?: Nanos;
}

/** The ledger, shared by every sonata process. A process keeps its reservations by renewing a lease. */
export interface Store {
  /** Shows `decide` the balances of `accounts` and records its reservation, with no other write in between. */
  reserve<CapRefusal>(
    start: AttemptStart,
    accounts: readonly string[],
    decide: (balances: Balances) => Either<CapRefusal, Reservation>,
    patience?: Patience,
  ): Promise<Result<CapRefusal | undefined>>;
  /**
   * Replaces the attempt's reservation, if it has one, with its row and its charges, all at once. After a failure it
   * keeps trying, and the reservation stands meanwhile.
   *
   * An attempt, known by its `id` and `startedAt`, is counted once however often it is settled. A surer figure takes the
   * place of an estimate, and `decide` is then shown the balances without that estimate. It may run often, or never.
   */
  settle(
    start: AttemptStart,
    accounts: readonly string[],
    decide: (balances: Balances) => Settlement,
    patience?: Patience,
  ): Promise<Result<void>>;
  balances(accounts: readonly string[]): Promise<Result<Balances>>;
  /** The calls in flight, in any process. */
  inFlight(): Promise<Result<AttemptStart[]>>;
  /** Newest first, without those that have been folded. */
  recent(filter: AttemptFilter, limit: number): Promise<Result<Attempt[]>>;
  groups(filter: AttemptFilter, dimensions: readonly Dimension[]): Promise<Result<Group[]>>;
  /** In no order. It counts folded attempts, as `groups` does, and none of the judge's. */
  wholeTasks(filter: AttemptFilter): Promise<Result<WholeTask[]>>;
  /** That of the latest call that has one. */
  latestSession(filter: AttemptFilter): Promise<Result<string | undefined>>;
  /** Turns the attempts before a UTC midnight into daily totals, which `groups` counts as it did them. */
  fold(before: number): Promise<Result<Folded>>;
  decisionOf(conversation: string): Promise<Result<Decision | undefined>>;
  /** Gives the decision that stands: an earlier one for the same conversation is never replaced. */
  recordDecision(decision: Decision): Promise<Result<Decision>>;
  /** Oldest first. */
  decisions(filter: AttemptFilter): Promise<Result<Decision[]>>;
  /** The task of an agent's earlier attempts, or of those of the agents that it started. */
  taskOf(agent: string): Promise<Result<string | undefined>>;
  /** Records all or none, apart from the attempts and the balances. Without it, Claude's calls are not counted. */
  recordClaudeCalls?(calls: readonly ClaudeCall[]): Promise<Result<void>>;
  /** In no order. It counts folded calls too. */
  claudeGroups?(filter: AttemptFilter): Promise<Result<ClaudeGroup[]>>;
  /** As last seen, and nothing outside a team. A store that has them keeps the team's accounts, and tells their day. */
  teamCaps?(): TeamCaps | undefined;
  /**
   * Begins to follow the team's database, until the store closes. Gives something to wait for, about a second at most,
   * only while `teamCaps` may be those that an earlier process saw.
   */
  followTeam?(): Promise<void> | undefined;
}
