import { right } from 'fp-ts/lib/Either.js';
import { addedCost } from '../../domain/money/amounts.js';
import type { Needs, Result, Run } from '../../ports/index.js';
import { endOf, type Ending } from './report.js';

export type RunPorts = Needs<'clock' | 'runs' | 'store' | 'supervisors' | 'workTrees'>;

/** The end is saved last, so whoever sees it finds the branch and the copies in place. */
export async function endRun({ clock, runs, workTrees }: RunPorts, run: Run, ending: Ending): Promise<Run> {
  const { order } = run;
  const { id, worktree, title } = order;
  const message = `${title}\n\nsonata ${id}, on ${run.status.model}`;
  const diffstat = worktree && (await workTrees.commit(worktree, message, order.directory));
  const end = endOf(run, ending, clock.now(), diffstat);
  const status = { ...run.status, approvals: [], lastMessage: undefined, end };
  await runs.archive({ order, status });
  await runs.save(id, status);
  return { order, status };
}

const isClosed = ({ status }: Run): boolean => status.end !== undefined && !status.openCalls?.length;

async function endAbandoned(ports: RunPorts, { order, status }: Run): Promise<Run> {
  const { runs, supervisors } = ports;
  await supervisors.kill(order.id);
  await supervisors.sweep(order.id);
  const ending: Ending = (await runs.inbox(order.id)).isCancelled
    ? { state: 'CANCELLED', notes: ['cancelled'] }
    : { state: 'FAILED', notes: ['supervisor died: the run was stopped with it'] };
  const notes = [...ending.notes];
  if (status.savedTree && !order.worktree)
    notes.push(`the tree may be half put back: your files from before the run are in ${status.savedTree}/before`);
  const cost = (status.openCalls ?? []).reduce((sum, { estimate }) => addedCost(sum, estimate.end.cost), status.cost);
  return endRun(ports, { order, status: { ...status, cost } }, { ...ending, notes });
}

/** The ledger counts a call once, so one that the supervisor did record stays as it is. Gives whether all are there. */
async function recordOpenCalls({ store }: RunPorts, { status }: Run): Promise<boolean> {
  for (const { start, estimate } of status.openCalls ?? [])
    if ((await store.settle(start, [], () => estimate))._tag === 'Left') return false;
  return true;
}

/** A run as it stands. One whose supervisor has died or hangs is ended first, so none is RUNNING for ever. */
export async function currentRun(ports: RunPorts, id: string): Promise<Result<Run>> {
  const { runs, supervisors } = ports;
  const found = await runs.find(id);
  if (found._tag === 'Left' || isClosed(found.right)) return found;
  if (!found.right.status.end && (await supervisors.isAlive(id))) return found;
  return runs.exclusively(id, async () => {
    const run = await runs.find(id);
    if (run._tag === 'Left' || isClosed(run.right)) return run;
    // Calls that the ledger cannot take now stay with the run, for the next command that looks at it.
    const isRecorded = await recordOpenCalls(ports, run.right);
    const { order, status } = run.right.status.end ? run.right : await endAbandoned(ports, run.right);
    if (isRecorded && status.openCalls?.length) await runs.save(id, { ...status, openCalls: undefined });
    return right({ order, status });
  });
}

/** Every project's runs, newest first, as they stand. */
export async function currentRuns(ports: RunPorts, isWanted: (run: Run) => boolean = () => true): Promise<Run[]> {
  const current: Run[] = [];
  for (const run of (await ports.runs.list()).filter(isWanted)) {
    const found = isClosed(run) ? right(run) : await currentRun(ports, run.order.id);
    if (found._tag === 'Right') current.push(found.right);
  }
  return current;
}
