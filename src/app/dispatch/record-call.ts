import type { CallRecord } from '../../domain/money/bill.js';
import type { Attempt, Cost } from '../../ports/index.js';
import type { Journal } from './journal.js';
import { moneyObstacle, type Lane, type LanePorts } from './lane.js';

const sum = (a: Cost | undefined, b: Cost): Cost => ({
  priced: (a?.priced ?? 0) + b.priced,
  covered: (a?.covered ?? 0) + b.covered,
  unpricedTokens: (a?.unpricedTokens ?? 0) + b.unpricedTokens,
});

/** Writes the ledger row of one model call. Gives why there may be no further call, if there may not. */
export async function recordCall(
  ports: LanePorts,
  journal: Journal,
  lane: Lane,
  { reportedUsd, ...record }: CallRecord,
): Promise<string | undefined> {
  const { id: agent, project, session, parentAgent, task, alias, role, tier } = journal.order;
  const startedAt = ports.clock.now();
  const bill = lane.billAt(startedAt);
  const id = crypto.randomUUID();
  const start = {
    ...{ id, requestId: id, startedAt, project, session, agent, parentAgent, task, alias, role, tier },
    route: 'dispatch',
    model: lane.candidate.key,
    gateway: lane.route.name,
    modelId: journal.status.ranInstead ?? lane.route.id,
    effort: lane.candidate.effort,
    passedOver: [],
  } as const;
  let cost: Cost | undefined;
  const settled = await ports.store.settle(start, bill.allowanceAccounts, (balances) => {
    // A harness says 0 for a model that it has no price for.
    const call = { ...record, reportedUsd: reportedUsd && reportedUsd > 0 ? reportedUsd : undefined };
    const settlement = bill.settle(call, balances);
    cost = settlement.end.cost;
    return settlement;
  });
  if (cost) journal.update({ cost: sum(journal.status.cost, cost) });
  if (settled._tag === 'Left' && bill.isMetered) return `its spend cannot be recorded. ${settled.left.message}`;
  return moneyObstacle(ports, lane);
}

/** More than a machine makes during one run. */
const MOST_CALLS = 50_000;

/** Adds what the router has recorded for the lane to the run's cost, and gives the calls that were answered. */
export async function routedCalls(
  { store }: LanePorts,
  journal: Journal,
  lane: Lane,
  since: number,
): Promise<Attempt[]> {
  const { id, session } = journal.order;
  const recent = await store.recent({ since, session }, MOST_CALLS);
  if (recent._tag === 'Left') return [];
  const calls = recent.right.filter(({ agent, model }) => agent === id && model === lane.route.id);
  for (const { cost } of calls) journal.update({ cost: sum(journal.status.cost, cost) });
  return calls.filter(({ outcome }) => outcome === 'answered');
}
