import { right } from 'fp-ts/lib/Either.js';
import { withoutEffort } from '../../domain/config/effort.js';
import type { Needs, Result, Run } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { currentRun, currentRuns, type RunPorts } from './end-run.js';
import { summaryOf, type RunSummary } from './summary.js';

const summarise = async ({ runs }: Needs<'runs'>, run: Run): Promise<RunSummary> =>
  summaryOf(run, await runs.inbox(run.order.id));

/** A project's runs, or without one the machine's, newest first. `project` is as `ConfigFiles.mainRoot` gives it. */
export async function listRuns(ports: RunPorts, project?: string): Promise<RunSummary[]> {
  const runs = await currentRuns(ports, ({ order }) => project === undefined || order.project === project);
  return Promise.all(runs.map((run) => summarise(ports, run)));
}

/** Every project's runs that are under way, newest first. One whose supervisor is gone is left for `listRuns` to end. */
export async function openRuns(ports: Needs<'runs' | 'supervisors'>): Promise<RunSummary[]> {
  const runs = (await ports.runs.unended()).filter(({ order }) => ports.supervisors.wasJustSeen(order.id));
  return Promise.all(runs.map((run) => summarise(ports, run)));
}

export async function readRun(ports: RunPorts, id: string): Promise<Result<RunSummary & { log: string }>> {
  const run = await currentRun(ports, id);
  return run._tag === 'Left' ? run : right({ ...(await summarise(ports, run.right)), log: await ports.runs.log(id) });
}

/** Succeeds when there is such a run, and it ran on `model`, which need not name an effort. */
export async function verifyRun(ports: RunPorts, id: string, model?: string): Promise<Result<RunSummary>> {
  const run = await currentRun(ports, id);
  if (run._tag === 'Left') return run;
  const { model: actual, ranInstead } = run.right.status;
  const isOnModel = ranInstead === undefined && (actual === model || withoutEffort(actual) === model);
  if (model !== undefined && !isOnModel)
    return fail('conflict', `Run ${id} ran on ${ranInstead ?? actual}, not ${model}.`);
  return right(await summarise(ports, run.right));
}
