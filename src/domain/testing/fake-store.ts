import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type {
  Attempt,
  AttemptFilter,
  AttemptStart,
  Balances,
  Charges,
  ClaudeCall,
  ClaudeGroup,
  Decision,
  Dimension,
  Folded,
  Group,
  Reservation,
  Result,
  Settlement,
  Store,
  TeamCaps,
  WholeTask,
} from '../../ports/index.js';
import { dayOf } from '../money/amounts.js';
import { replaces } from '../money/estimates.js';
import { groupBy, sumOf } from '../money/tally.js';
import { isTeamAccount } from '../money/team-accounts.js';

function wholeTaskOf(attempts: readonly Attempt[]): WholeTask[] {
  const byCandidate = groupBy(attempts, ({ gateway, modelId, effort = 'default' }) =>
    JSON.stringify([gateway, modelId, effort]),
  );
  const [own = [], ...others] = [...byCandidate.values()].filter((calls) =>
    calls.some(({ outcome }) => outcome === 'answered'),
  );
  const { priced, covered, unpricedTokens } = groupOf(own, {}).sums;
  if (!own[0] || others.length > 0 || unpricedTokens > 0) return [];
  const { gateway, modelId, effort = 'default' } = own[0];
  const [role, tier] = (['role', 'tier'] as const).map((name) => own.map((call) => call[name]).sort()[0]);
  return [{ gateway, modelId, effort, role, tier, priced, covered }];
}

type Counted = Pick<Attempt, 'usage' | 'cost' | 'isEstimated'>;

function countsOf(calls: readonly Counted[]): Omit<ClaudeGroup['sums'], 'calls'> {
  const sum = (amount: (call: Counted) => number): number => sumOf(calls, amount);
  return {
    estimated: sum(({ isEstimated }) => Number(isEstimated)),
    input: sum(({ usage }) => usage.input),
    cacheRead: sum(({ usage }) => usage.cacheRead),
    cacheWrite: sum(({ usage }) => usage.cacheWrite),
    output: sum(({ usage }) => usage.output),
    reasoning: sum(({ usage }) => usage.reasoning),
    priced: sum(({ cost }) => cost.priced),
    covered: sum(({ cost }) => cost.covered),
    unpricedTokens: sum(({ cost }) => cost.unpricedTokens),
  };
}

function groupOf(attempts: readonly Attempt[], by: Group['by']): Group {
  const sum = (amount: (attempt: Attempt) => number | boolean): number =>
    sumOf(attempts, (attempt) => Number(amount(attempt)));
  return {
    by,
    firstAt: Math.min(...attempts.map(({ startedAt }) => startedAt)),
    lastAt: Math.max(...attempts.map(({ startedAt, durationMs = 0 }) => startedAt + durationMs)),
    durationMs: sum(({ durationMs = 0 }) => durationMs),
    sums: {
      attempts: attempts.length,
      answered: sum(({ outcome }) => outcome === 'answered'),
      mends: sum(({ mends = 0 }) => mends),
      ...countsOf(attempts),
    },
  };
}

const matches = (
  { since = 0, project, session }: AttemptFilter,
  at: number,
  row: Omit<AttemptFilter, 'since'>,
): boolean => at >= since && row.project === (project ?? row.project) && row.session === (session ?? row.session);

const byStart = (a: AttemptStart, b: AttemptStart): number => a.startedAt - b.startedAt;

/** A ledger in memory. */
export class FakeStore implements Store {
  readonly attempts: Attempt[] = [];
  readonly claudeCalls: ClaudeCall[] = [];
  /** While set, every call fails with this message. */
  fault: string | undefined;
  /** While set, the machine is in a team. */
  team: TeamCaps | undefined;
  /** While set, whatever needs the team's database fails with this message. */
  teamOutage: string | undefined;
  #foldedBefore = -Infinity;
  readonly #decisions = new Map<string, Decision>();
  readonly #charges = new Map<Attempt, Charges>();
  readonly #pending = new Map<string, Reservation & { readonly start: AttemptStart }>();

  reserve<CapRefusal>(
    start: AttemptStart,
    accounts: readonly string[],
    decide: (balances: Balances) => Either<CapRefusal, Reservation>,
  ): Promise<Result<CapRefusal | undefined>> {
    if (this.team) {
      // As in a team's store, a draft says whether the call needs the database.
      const draft = decide(this.#balancesOf(accounts));
      const outage = draft._tag === 'Right' && this.#outageFor(Object.keys(draft.right.limits ?? {}));
      if (outage) return outage;
    }
    return this.#use(() => {
      const decision = decide(this.#balancesOf(accounts));
      if (decision._tag === 'Left') return decision.left;
      this.#pending.set(start.id, { ...decision.right, start });
      return undefined;
    });
  }

  settle(
    start: AttemptStart,
    accounts: readonly string[],
    decide: (balances: Balances) => Settlement,
  ): Promise<Result<void>> {
    return this.#use(() => {
      this.#pending.delete(start.id);
      const recorded = this.attempts.find(({ id, startedAt }) => id === start.id && startedAt === start.startedAt);
      const earlier = recorded && this.#charges.get(recorded);
      const { end, charges } = decide((account) => {
        const { spent, reserved } = this.#balancesOf(accounts)(account);
        return { spent: spent - (earlier?.[account] ?? 0), reserved };
      });
      if (recorded) {
        if (!replaces(end, recorded)) return;
        this.attempts.splice(this.attempts.indexOf(recorded), 1);
        this.#charges.delete(recorded);
      }
      const attempt = { ...start, ...end };
      this.attempts.push(attempt);
      this.#charges.set(attempt, charges);
    });
  }

  balances(accounts: readonly string[]): Promise<Result<Balances>> {
    return this.#outageFor(accounts) ?? this.#use(() => this.#balancesOf(accounts));
  }

  teamCaps(): TeamCaps | undefined {
    return this.team;
  }

  inFlight(): Promise<Result<AttemptStart[]>> {
    return this.#use(() => [...this.#pending.values()].map(({ start }) => start).sort(byStart));
  }

  recent(filter: AttemptFilter, limit: number): Promise<Result<Attempt[]>> {
    return this.#use(() =>
      this.#matching(filter)
        .filter(({ startedAt }) => startedAt >= this.#foldedBefore)
        .toReversed()
        .slice(0, limit),
    );
  }

  groups(filter: AttemptFilter, dimensions: readonly Dimension[]): Promise<Result<Group[]>> {
    const keyOf = (attempt: Attempt): string =>
      JSON.stringify(
        Object.fromEntries(
          dimensions.map((name) => [name, { member: undefined, ...attempt, day: dayOf(attempt.startedAt) }[name]]),
        ),
      );
    return this.#use(() =>
      [...groupBy(this.#matching(filter), keyOf)].map(([key, attempts]) =>
        groupOf(attempts, JSON.parse(key) as Group['by']),
      ),
    );
  }

  wholeTasks(filter: AttemptFilter): Promise<Result<WholeTask[]>> {
    return this.#use(() => {
      const delegated = this.#matching(filter).filter(({ agent, route }) => agent !== undefined && route !== 'judge');
      const byAgent = groupBy(delegated, ({ session, agent }) => JSON.stringify([session, agent]));
      return [...byAgent.values()].flatMap(wholeTaskOf);
    });
  }

  latestSession(filter: AttemptFilter): Promise<Result<string | undefined>> {
    return this.#use(() => this.#matching(filter).findLast(({ session }) => session !== undefined)?.session);
  }

  fold(before: number): Promise<Result<Folded>> {
    return this.#use(() => {
      const calls = [...this.attempts, ...this.claudeCalls].filter(
        ({ startedAt }) => startedAt >= this.#foldedBefore && startedAt < before,
      );
      this.#foldedBefore = Math.max(this.#foldedBefore, before);
      return { calls: calls.length, bytesBefore: 0, bytes: 0 };
    });
  }

  decisionOf(conversation: string): Promise<Result<Decision | undefined>> {
    return this.#use(() => this.#decisions.get(conversation));
  }

  recordDecision(decision: Decision): Promise<Result<Decision>> {
    return this.#use(() => {
      const standing = this.#decisions.get(decision.conversation) ?? decision;
      this.#decisions.set(decision.conversation, standing);
      return standing;
    });
  }

  decisions(filter: AttemptFilter): Promise<Result<Decision[]>> {
    return this.#use(() =>
      [...this.#decisions.values()]
        .filter((decision) => matches(filter, decision.at, decision))
        .sort((a, b) => a.at - b.at),
    );
  }

  taskOf(agent: string): Promise<Result<string | undefined>> {
    return this.#use(
      () => this.attempts.findLast((attempt) => attempt.agent === agent || attempt.parentAgent === agent)?.task,
    );
  }

  recordClaudeCalls(calls: readonly ClaudeCall[]): Promise<Result<void>> {
    return this.#use(() => void this.claudeCalls.push(...calls));
  }

  claudeGroups(filter: AttemptFilter): Promise<Result<ClaudeGroup[]>> {
    return this.#use(() => {
      const found = this.claudeCalls.filter((call) => matches(filter, call.startedAt, call));
      const groups = groupBy(found, ({ session, kind, billing }) => JSON.stringify({ session, kind, billing }));
      return [...groups].map(([key, calls]) => ({
        ...(JSON.parse(key) as Omit<ClaudeGroup, 'sums'>),
        sums: { calls: calls.length, ...countsOf(calls) },
      }));
    });
  }

  #balancesOf(accounts: readonly string[]): Balances {
    const [spent, held] = [[...this.#charges.values()], [...this.#pending.values()].map(({ held }) => held)];
    return (account) => {
      const total = (all: Charges[]): number =>
        accounts.includes(account) ? sumOf(all, (charges) => charges[account] ?? 0) : 0;
      return { spent: total(spent), reserved: total(held) };
    };
  }

  #outageFor(accounts: readonly string[]): Promise<Result<never>> | undefined {
    if (this.teamOutage === undefined || !accounts.some(isTeamAccount)) return undefined;
    return Promise.resolve(left({ kind: 'busy', message: this.teamOutage }));
  }

  #matching(filter: AttemptFilter): Attempt[] {
    return this.attempts.filter((attempt) => matches(filter, attempt.startedAt, attempt)).sort(byStart);
  }

  #use<A>(work: () => A): Promise<Result<A>> {
    return Promise.resolve(
      this.fault === undefined ? right(work()) : left({ kind: 'unavailable', message: this.fault }),
    );
  }
}
