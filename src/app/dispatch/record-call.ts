import type { CallRecord } from '../../domain/money/bill.js';
import type { Attempt, AttemptStart, Cost, OpenCall, Usage } from '../../ports/index.js';
import type { Journal } from './journal.js';
import { moneyObstacle, type Lane, type LanePorts } from './lane.js';

export const addedCost = (a: Cost | undefined, b: Cost): Cost => ({
  priced: (a?.priced ?? 0) + b.priced,
  covered: (a?.covered ?? 0) + b.covered,
  unpricedTokens: (a?.unpricedTokens ?? 0) + b.unpricedTokens,
});

/** What the ledger knows a call by. */
export type CallId = Pick<AttemptStart, 'id' | 'startedAt'>;

export const newCallId = ({ clock }: LanePorts): CallId => ({ id: crypto.randomUUID(), startedAt: clock.now() });

function startOf(journal: Journal, lane: Lane, { id, startedAt }: CallId): AttemptStart {
  const { id: agent, project, session, parentAgent, task, alias, role, tier } = journal.order;
  return {
    ...{ id, requestId: id, startedAt, project, session, agent, parentAgent, task, alias, role, tier },
    route: 'dispatch',
    model: lane.candidate.key,
    gateway: lane.route.name,
    modelId: journal.status.ranInstead ?? lane.route.id,
    effort: lane.candidate.effort,
    passedOver: [],
  };
}

/** Prices a call in flight now, since whoever ends the run of a dead supervisor has no lane to do it with. */
export async function openCall(
  { store }: LanePorts,
  journal: Journal,
  lane: Lane,
  id: CallId,
  usage: Usage,
): Promise<OpenCall> {
  const bill = lane.billAt(id.startedAt);
  const read = bill.allowanceAccounts.length > 0 ? await store.balances(bill.allowanceAccounts) : undefined;
  const balances = read?._tag === 'Right' ? read.right : () => ({ spent: 0, reserved: 0 });
  const estimate = bill.settle({ outcome: 'orphaned', usage, isEstimated: true }, balances);
  return { start: startOf(journal, lane, id), estimate };
}

/** Writes the ledger row of one model call. Gives why there may be no further call, if there may not. */
export async function recordCall(
  ports: LanePorts,
  journal: Journal,
  lane: Lane,
  id: CallId,
  { reportedUsd, ...record }: CallRecord,
): Promise<string | undefined> {
  const [start, bill] = [startOf(journal, lane, id), lane.billAt(id.startedAt)];
  let cost: Cost | undefined;
  const settled = await ports.store.settle(start, bill.allowanceAccounts, (balances) => {
    // A harness says 0 for a model that it has no price for.
    const call = { ...record, reportedUsd: reportedUsd && reportedUsd > 0 ? reportedUsd : undefined };
    const settlement = bill.settle(call, balances);
    cost = settlement.end.cost;
    return settlement;
  });
  if (cost) journal.update({ cost: addedCost(journal.status.cost, cost) });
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
  for (const { cost } of calls) journal.update({ cost: addedCost(journal.status.cost, cost) });
  return calls.filter(({ outcome }) => outcome === 'answered');
}
