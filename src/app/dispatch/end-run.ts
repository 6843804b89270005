import { right } from 'fp-ts/lib/Either.js';
import { endOf, type Ending } from '../../domain/dispatch/report.js';
import type { Needs, Result, Run } from '../../ports/index.js';

export type RunPorts = Needs<'clock' | 'runs' | 'supervisors' | 'workTrees'>;

/** The end is saved last, so whoever sees it finds the branch and the copies in place. */
export async function endRun({ clock, runs, workTrees }: RunPorts, run: Run, ending: Ending): Promise<Run> {
  const { order } = run;
  const { id, worktree, title } = order;
  const diffstat = worktree && (await workTrees.commit(worktree, `${title}\n\nsonata ${id}, on ${run.status.model}`));
  const end = endOf(run, ending, clock.now(), diffstat);
  const status = { ...run.status, approvals: [], lastMessage: undefined, end };
  await runs.archive({ order, status });
  await runs.save(id, status);
  return { order, status };
}

/** What a supervisor may take, past its time limits, to stop its harnesses. */
const GRACE_MS = 120_000;

const isOverdue = ({ order }: Run, now: number): boolean =>
  now > order.startedAt + order.candidates.length * (order.settings.runTimeoutSeconds * 1000 + GRACE_MS);

/** A run as it stands. One whose supervisor has died or hangs is ended first, so none is RUNNING for ever. */
export async function currentRun(ports: RunPorts, id: string): Promise<Result<Run>> {
  const { clock, runs, supervisors } = ports;
  const found = await runs.find(id);
  if (found._tag === 'Left' || found.right.status.end) return found;
  if (isOverdue(found.right, clock.now())) await supervisors.kill(id);
  if (await supervisors.isAlive(id)) return found;
  return runs.exclusively(id, async () => {
    const run = await runs.find(id);
    if (run._tag === 'Left' || run.right.status.end) return run;
    await supervisors.sweep(id);
    const ending: Ending = (await runs.inbox(id)).isCancelled
      ? { state: 'CANCELLED', notes: ['cancelled'] }
      : { state: 'FAILED', notes: ['supervisor died: the run was stopped with it'] };
    return right(await endRun(ports, run.right, ending));
  });
}

/** Every project's runs, newest first, as they stand. */
export async function currentRuns(ports: RunPorts, isWanted: (run: Run) => boolean = () => true): Promise<Run[]> {
  const current: Run[] = [];
  for (const run of (await ports.runs.list()).filter(isWanted)) {
    const found = run.status.end ? right(run) : await currentRun(ports, run.order.id);
    if (found._tag === 'Right') current.push(found.right);
  }
  return current;
}
