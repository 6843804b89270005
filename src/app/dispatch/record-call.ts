import { addedCost } from '../../domain/money/amounts.js';
import type { CallRecord } from '../../domain/money/bill.js';
import type { Attempt, AttemptStart, Cost, OpenCall, Usage } from '../../ports/index.js';
import type { Journal } from './journal.js';
import { moneyRefusal, type Runner, type RunnerPorts } from './runner.js';

/** What the ledger knows a call by. */
export type CallId = Pick<AttemptStart, 'id' | 'startedAt'>;

export const newCallId = ({ clock }: RunnerPorts): CallId => ({ id: crypto.randomUUID(), startedAt: clock.now() });

function startOf(journal: Journal, runner: Runner, { id, startedAt }: CallId): AttemptStart {
  const { id: agent, project, session, parentAgent, task, alias, role, tier } = journal.order;
  return {
    ...{ id, requestId: id, startedAt, project, session, agent, parentAgent, task, alias, role, tier },
    route: 'dispatch',
    model: runner.candidate.key,
    gateway: runner.route.name,
    modelId: journal.status.ranInstead ?? runner.route.id,
    effort: runner.candidate.effort,
    passedOver: [],
  };
}

/** Prices a call in flight now, since whoever ends the run of a dead supervisor has no runner to do it with. */
export async function openCall(
  { store }: RunnerPorts,
  journal: Journal,
  runner: Runner,
  id: CallId,
  usage: Usage,
): Promise<OpenCall> {
  const bill = runner.billAt(id.startedAt);
  const read = bill.allowanceAccounts.length > 0 ? await store.balances(bill.allowanceAccounts) : undefined;
  const balances = read?._tag === 'Right' ? read.right : () => ({ spent: 0, reserved: 0 });
  const estimate = bill.settle({ outcome: 'orphaned', usage, isEstimated: true }, balances);
  return { start: startOf(journal, runner, id), estimate };
}

/** Writes the ledger row of one model call. Gives why there may be no further call, if there may not. */
export async function recordCall(
  ports: RunnerPorts,
  journal: Journal,
  runner: Runner,
  id: CallId,
  { reportedUsd, ...record }: CallRecord,
): Promise<string | undefined> {
  const [start, bill] = [startOf(journal, runner, id), runner.billAt(id.startedAt)];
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
  return moneyRefusal(ports, runner);
}

/** More than a machine makes during one run. */
const MOST_CALLS = 50_000;

/** Adds what the router has recorded for the runner to the run's cost, and gives those calls, newest first. */
export async function routedCalls(
  { store }: RunnerPorts,
  journal: Journal,
  runner: Runner,
  since: number,
): Promise<Attempt[]> {
  const { id, session } = journal.order;
  const recent = await store.recent({ since, session }, MOST_CALLS);
  if (recent._tag === 'Left') return [];
  const calls = recent.right.filter(
    ({ agent, model, route }) => agent === id && model === runner.route.id && route !== 'judge',
  );
  for (const { cost } of calls) journal.update({ cost: addedCost(journal.status.cost, cost) });
  return calls;
}
