import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { harnessRouteOf } from '../../domain/dispatch/lineup.js';
import { harnessTerms } from '../../domain/dispatch/terms.js';
import { formatCandidate } from '../../domain/effort.js';
import { Bill } from '../../domain/money/bill.js';
import { termsOf, type BookTerms } from '../../domain/money/terms.js';
import type { Surroundings } from '../../domain/routing/routes.js';
import type { Candidate, Harness, HarnessRoute, Needs, RunOrder } from '../../ports/index.js';

export type LanePorts = Needs<'clock' | 'harnesses' | 'store'>;

/** What a run's candidates are judged by. */
export interface Setting {
  readonly order: Pick<RunOrder, 'access' | 'task'>;
  readonly around: Surroundings;
}

/** A candidate in its harness. */
export interface Lane {
  readonly candidate: Candidate;
  readonly name: string;
  readonly route: HarnessRoute;
  readonly harness: Harness;
  /** Neither the harness nor the router will say what it spends. */
  readonly isUnobserved: boolean;
  readonly billAt: (time: number) => Bill;
}

/** The router serves a model key, and passes any other name on to Anthropic unrecorded. */
function routedTerms({ id }: HarnessRoute, around: Surroundings): BookTerms | undefined {
  const { models, gateways } = around.source.config;
  const { native, price } = models.get(id) ?? {};
  const gateway = native && gateways.get(native.gateway);
  return gateway && termsOf({ gateway, modelId: native.id, price }, around);
}

const SMALLEST_CALL = { promptTokens: 1, promptTokensAtMost: 1, outputTokensAtMost: 1 };

/** Why the lane may make no further call, if it may not. */
export async function moneyObstacle({ clock, store }: LanePorts, lane: Lane): Promise<string | undefined> {
  const bill = lane.billAt(clock.now());
  if (!bill.isMetered) return undefined;
  const balances = await store.balances(bill.limitedAccounts);
  if (balances._tag === 'Left') return `work that costs money stops until it can be recorded. ${balances.left.message}`;
  const reserved = bill.reserve(SMALLEST_CALL, balances.right);
  return reserved._tag === 'Left' && reserved.left.kind === 'cap' ? reserved.left.message : undefined;
}

function cappedBy({ source, machine }: Surroundings): string | undefined {
  return [source, machine].find((each) => (each?.config.budget.dailyUsd ?? each?.config.budget.taskUsd) !== undefined)
    ?.path;
}

/** The lane of a candidate that may start now, or why it may not. */
export async function openLane(
  ports: LanePorts,
  { order, around }: Setting,
  candidate: Candidate,
): Promise<Either<string, Lane>> {
  const { source, machine } = around;
  const route = harnessRouteOf(source.config, candidate);
  const harness = await ports.harnesses.get(route.name, machine?.config.harnesses.get(route.name));
  if (!harness) return left(`there is no such harness. Declare [harnesses.${route.name}] in the machine config.`);
  const refusal = harness.refusalOf(order.access);
  if (refusal) return left(refusal);

  const routed = harness.usage === 'router' ? routedTerms(route, around) : undefined;
  const terms = routed ?? harnessTerms(candidate.key, route, around);
  const lane: Lane = {
    candidate,
    name: formatCandidate(candidate),
    route,
    harness,
    isUnobserved: harness.usage !== 'per-call' && !routed,
    billAt: (startedAt) => new Bill({ terms, source, machine, startedAt, task: order.task }),
  };
  const capFile = cappedBy(around);
  if (lane.isUnobserved && capFile && lane.billAt(ports.clock.now()).isMetered)
    return left(
      `its usage is unobserved, so the cap in ${capFile} could not hold. If it is free, give the model a price of 0.`,
    );
  const obstacle = await moneyObstacle(ports, lane);
  return obstacle ? left(obstacle) : right(lane);
}
