import { DAY_MS } from '../../domain/money/amounts.js';
import type { Needs } from '../../ports/index.js';
import { currentRuns, type RunPorts } from './end-run.js';

export interface Collected {
  /** The ids of the runs that were deleted. */
  readonly runs: string[];
  /** The paths of the worktrees that were removed. */
  readonly worktrees: string[];
  /** Where deleted runs saved files from the user's checkout, if any did. These stay. */
  kept?: string[];
}

/** Removes the worktrees of a project's ended runs, and the runs that ended more than `days` ago. */
export async function collectRuns(
  ports: RunPorts & Needs<'repositories'>,
  project: string | undefined,
  days: number,
): Promise<Collected> {
  const collected: Collected = { runs: [], worktrees: [] };
  const runs = await currentRuns(ports, ({ order }) => project === undefined || order.project === project);
  for (const { order, status } of runs) {
    if (!status.end) continue;
    if (order.worktree && (await ports.workTrees.remove(order.worktree))) collected.worktrees.push(order.worktree.path);
    if (status.end.at > ports.clock.now() - days * DAY_MS) continue;
    const { trial } = order;
    // A later go at the same task has its copy in the same place.
    const latest = trial && runs.find((run) => run.order.trial?.copy.path === trial.copy.path);
    if (trial && latest?.order === order) await ports.repositories.remove(trial.copy);
    await ports.runs.remove(order);
    collected.runs.push(order.id);
    if (status.savedTree && !order.worktree) (collected.kept ??= []).push(status.savedTree);
  }
  return collected;
}
