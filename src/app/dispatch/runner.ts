import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import type { Surroundings } from '../../domain/config/surroundings.js';
import { Bill } from '../../domain/money/bill.js';
import { harnessTerms } from '../../domain/money/harness-terms.js';
import { needsTeamRoom, teamCapUnchecked, unrecordable, withUnpriced } from '../../domain/money/metering.js';
import { isTeamAccount } from '../../domain/money/team-accounts.js';
import { termsOf, type TermsByConfig } from '../../domain/money/terms.js';
import { sleep } from '../../ports/clock.js';
import type { Candidate, Harness, HarnessRoute, Needs, RunOrder } from '../../ports/index.js';
import { harnessRouteOf } from './choose-candidates.js';
import { TeamOutage } from './team-outage.js';

export type RunnerPorts = Needs<'clock' | 'harnesses' | 'store'>;

/** What a run's candidates are judged by. */
export interface Setting {
  readonly order: Pick<RunOrder, 'access' | 'task'>;
  readonly around: Surroundings;
  /** The configs as they are by now, unless they cannot be read. */
  readonly reread?: () => Promise<Surroundings | undefined>;
  /** One for all the runners of a run. */
  readonly outage?: TeamOutage;
}

/** A candidate in its harness. */
export interface Runner {
  readonly candidate: Candidate;
  readonly name: string;
  readonly route: HarnessRoute;
  readonly harness: Harness;
  readonly billAt: (time: number) => Bill;
  /** Brings the caps and prices of `billAt` up to date. */
  readonly refresh: () => Promise<void>;
  readonly outage: TeamOutage;
}

/** The router passes any name but a model key on to Anthropic, for which a run has no credential. */
function routedTerms({ name, id }: HarnessRoute, around: Surroundings): Either<string, TermsByConfig> {
  const { config, path } = around.source;
  const { native, price } = config.models.get(id) ?? {};
  const gateway = native && config.gateways.get(native.gateway);
  if (!gateway)
    return left(
      `the ${name} harness runs only a model that has a gateway, and "${id}" is no such key in ${path}. Give the model a gateway, or for one of Claude's own use a subagent.`,
    );
  if (gateway.auth === 'session')
    return left(
      `its gateway ${gateway.name} borrows a session's Claude login, which a run does not have. Use a subagent, or a gateway with a key.`,
    );
  return right(termsOf({ gateway, modelId: native.id, price }, around));
}

const SMALLEST_CALL = { promptTokens: 1, promptTokensAtMost: 1, outputTokensAtMost: 1 };

const RETRY_MS = 1000;

interface MoneyRefusal {
  readonly message: string;
  /** The team's database does not answer, and that may pass. */
  readonly isOutage?: boolean;
}

/** A new process has yet to learn of a team's cap that was set since the last one ended. */
async function billNow({ clock, store }: Needs<'clock' | 'store'>, runner: Runner): Promise<Bill> {
  if (runner.billAt(clock.now()).isMetered) await store.followTeam?.();
  return runner.billAt(clock.now());
}

async function checkMoney({ clock, store }: RunnerPorts, runner: Runner): Promise<MoneyRefusal | undefined> {
  await runner.refresh();
  const bill = await billNow({ clock, store }, runner);
  if (!bill.isMetered) return undefined;
  const accounts = bill.limitedAccounts;
  const all = await store.balances(accounts);
  const isOutage = all._tag === 'Left' && all.left.kind === 'busy' && accounts.some(isTeamAccount);
  if (all._tag === 'Right') runner.outage.noteAnswer();
  // The machine's caps still bind, and a plan's allowance may need no room under the team's.
  const known = isOutage ? await store.balances(accounts.filter((account) => !isTeamAccount(account))) : all;
  if (known._tag === 'Left') return { message: unrecordable(known.left.message) };
  const reserved = bill.reserve(SMALLEST_CALL, known.right);
  if (reserved._tag === 'Left' && reserved.left.kind === 'cap')
    return { message: await withUnpriced({ clock, store }, reserved.left.message) };
  if (all._tag === 'Right' || (reserved._tag === 'Right' && !needsTeamRoom(reserved.right))) return undefined;
  return { message: teamCapUnchecked(all.left.message), isOutage };
}

const isPassing = ({ clock }: RunnerPorts, { outage }: Runner, refusal: MoneyRefusal | undefined): boolean =>
  refusal?.isOutage === true && outage.isBrief(clock.now());

/** Why a runner that is under way may make no further call, if it may not. */
export async function moneyRefusal(ports: RunnerPorts, runner: Runner): Promise<string | undefined> {
  const refusal = await checkMoney(ports, runner);
  return isPassing(ports, runner, refusal) ? undefined : refusal?.message;
}

/** The runner of a candidate that may start now, or why it may not. While `mayWait`, it waits out a brief outage. */
export async function prepareRunner(
  ports: RunnerPorts,
  { order, around, reread, outage = new TeamOutage() }: Setting,
  candidate: Candidate,
  mayWait = (): boolean => false,
): Promise<Either<string, Runner>> {
  const { source, machine } = around;
  const route = harnessRouteOf(source.config, candidate);
  const harness = await ports.harnesses.get(route.name, machine?.config.harnesses.get(route.name));
  if (!harness) return left(`there is no such harness. Declare [harnesses.${route.name}] in the machine config.`);
  const refusal = harness.refusalOf(order.access);
  if (refusal) return left(refusal);

  const isOnSubscription = await harness.isOnSubscription?.(route.id);
  const termsIn = (configs: Surroundings): Either<string, TermsByConfig> =>
    harness.usage === 'router'
      ? routedTerms(route, configs)
      : right(harnessTerms(candidate.key, { ...route, isOnSubscription }, configs));
  const terms = termsIn(around);
  if (terms._tag === 'Left') return terms;
  let rules = { terms: terms.right, source, machine };
  const runner: Runner = {
    candidate,
    name: formatCandidate(candidate),
    route,
    harness,
    outage,
    billAt: (startedAt) => new Bill({ ...rules, team: ports.store.teamCaps?.(), startedAt, task: order.task }),
    async refresh() {
      const now = await reread?.();
      const current = now && termsIn(now);
      if (now && current?._tag === 'Right') rules = { terms: current.right, source: now.source, machine: now.machine };
    },
  };
  const capFile = harness.usage === 'unobserved' ? (await billNow(ports, runner)).cappedBy : undefined;
  if (capFile !== undefined) {
    const trust =
      source.scope === 'machine' || capFile === source.path ? '' : ', and run `sonata auth trust --project`';
    return left(
      `its usage is unobserved, so the cap in ${capFile} could not hold. If it is free, give the model a price of 0${trust}.`,
    );
  }
  let forMoney = await checkMoney(ports, runner);
  while (mayWait() && isPassing(ports, runner, forMoney)) {
    await sleep(ports.clock, RETRY_MS);
    forMoney = await checkMoney(ports, runner);
  }
  return forMoney ? left(forMoney.message) : right(runner);
}
