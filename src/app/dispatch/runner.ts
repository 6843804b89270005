import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import type { Surroundings } from '../../domain/config/surroundings.js';
import { Bill } from '../../domain/money/bill.js';
import { harnessTerms } from '../../domain/money/harness-terms.js';
import { withUnpriced } from '../../domain/money/metering.js';
import { termsOf, type TermsByConfig } from '../../domain/money/terms.js';
import type { Candidate, Harness, HarnessRoute, Needs, RunOrder } from '../../ports/index.js';
import { harnessRouteOf } from './choose-candidates.js';

export type RunnerPorts = Needs<'clock' | 'harnesses' | 'store'>;

/** What a run's candidates are judged by. */
export interface Setting {
  readonly order: Pick<RunOrder, 'access' | 'task'>;
  readonly around: Surroundings;
  /** The configs as they are by now, unless they cannot be read. */
  readonly reread?: () => Promise<Surroundings | undefined>;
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

/** Why the runner may make no further call, if it may not. */
export async function moneyRefusal({ clock, store }: RunnerPorts, runner: Runner): Promise<string | undefined> {
  await runner.refresh();
  const bill = runner.billAt(clock.now());
  if (!bill.isMetered) return undefined;
  const balances = await store.balances(bill.limitedAccounts);
  if (balances._tag === 'Left') return `work that costs money stops until it can be recorded. ${balances.left.message}`;
  const reserved = bill.reserve(SMALLEST_CALL, balances.right);
  const isStopped = reserved._tag === 'Left' && reserved.left.kind === 'cap';
  return isStopped ? withUnpriced({ clock, store }, reserved.left.message) : undefined;
}

/** The runner of a candidate that may start now, or why it may not. */
export async function prepareRunner(
  ports: RunnerPorts,
  { order, around, reread }: Setting,
  candidate: Candidate,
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
    billAt: (startedAt) => new Bill({ ...rules, team: ports.store.teamCaps?.(), startedAt, task: order.task }),
    async refresh() {
      const now = await reread?.();
      const current = now && termsIn(now);
      if (now && current?._tag === 'Right') rules = { terms: current.right, source: now.source, machine: now.machine };
    },
  };
  const capFile = harness.usage === 'unobserved' ? runner.billAt(ports.clock.now()).cappedBy : undefined;
  if (capFile !== undefined) {
    const trust =
      source.scope === 'machine' || capFile === source.path ? '' : ', and run `sonata auth trust --project`';
    return left(
      `its usage is unobserved, so the cap in ${capFile} could not hold. If it is free, give the model a price of 0${trust}.`,
    );
  }
  const forMoney = await moneyRefusal(ports, runner);
  return forMoney ? left(forMoney) : right(runner);
}
