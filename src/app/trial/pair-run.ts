// The dispatch run in which a candidate works on a task.
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { Run, RunEnd } from '../../ports/index.js';
import { currentRun } from '../dispatch/end-run.js';
import { pause } from '../dispatch/poll.js';
import { oneLine } from '../dispatch/text.js';
import { INTERRUPTED, orderOf, runnerOf, type Pair, type Trial } from './pair.js';

export type EndedRun = Run & { readonly status: { readonly end: RunEnd } };

const UNATTENDED =
  'Nobody is there to approve anything, so a call that needs an approval is declined. If you may not run commands, finish the task by reading and editing files.';

/** Its model has had a fair go, so the run decides the pair. */
export const isDecisive = ({ status }: Run): boolean =>
  status.ranInstead === undefined && ['finished', 'failed', 'out-of-time'].includes(status.turnEnd ?? '');

/** A run that was cut off through no fault of its model's may have solved the task by then. */
export const isWorthChecking = (run: Run): boolean => {
  const { ranInstead, end } = run.status;
  return isDecisive(run) || (ranInstead === undefined && end?.state === 'FAILED' && !end.isUnchanged);
};

/** An earlier command's run that is still going, or whose work has yet to be checked. */
export function runToPickUp({ ports }: Trial, newestFirst: readonly Run[], pair: Pair): Run | undefined {
  const run = newestFirst.find(({ order }) => order.trial?.pair === pair.id);
  if (!run?.order.trial) return undefined;
  return !run.status.end || (isWorthChecking(run) && ports.repositories.has(run.order.trial.copy)) ? run : undefined;
}

/** Gives the run's id, or why it did not start. */
export async function startPairRun(trial: Trial, pair: Pair): Promise<Either<string, string>> {
  const { ports, repository, env, signal } = trial;
  const { runs, repositories, supervisors } = ports;
  const runner = await runnerOf(trial, pair.entrant);
  if (runner._tag === 'Left') return runner;
  // No go may build on what an earlier one left.
  const earlier = (await runs.list()).find(({ order }) => order.trial?.pair === pair.id)?.order.trial;
  if (earlier) await repositories.remove(earlier.copy);
  const made = await repositories.copy(repository, pair.task, pair.id);
  if (made._tag === 'Left') return left(made.left.message);
  const copy = made.right;
  const inCopy = Object.entries(repositories.environmentIn(repository, copy, env));
  const variables = Object.fromEntries(inCopy.filter(([name, value]) => env[name] !== value));
  const title = oneLine(`trial: ${pair.task.title}`, 60);
  const order = { ...orderOf(trial, pair.entrant, title), trial: { pair: pair.id, copy, variables } };
  const { name: model, route } = runner.right;
  const status = { model, harness: route.name, activeAt: order.startedAt, approvals: [], attempts: [] };
  const task = order.access === 'full' ? pair.task.brief : `${pair.task.brief}\n\n${UNATTENDED}`;
  const created = signal.aborted ? left({ message: INTERRUPTED }) : await runs.create({ order, status }, task);
  const started = created._tag === 'Left' ? created : await supervisors.start(order.id);
  if (started._tag === 'Right') return right(order.id);
  if (created._tag === 'Right') await runs.remove(order);
  await repositories.remove(copy);
  return left(started.left.message);
}

/** Waits for the run's end, or for Ctrl-C. The run then goes on, since it is partly paid for. */
export async function endOfRun({ ports, signal }: Trial, id: string): Promise<Either<string, EndedRun>> {
  for (;;) {
    if (signal.aborted) return left(INTERRUPTED);
    const run = await currentRun(ports, id);
    if (run._tag === 'Left') return left(run.left.message);
    const { order, status } = run.right;
    if (status.end) return right({ order, status: { ...status, end: status.end } });
    await pause(ports.clock);
  }
}

/** Why a run decided nothing. */
export function causeOf({ order, status }: EndedRun): string {
  const { ranInstead, attempts, end } = status;
  if (ranInstead !== undefined) return `its harness ran ${ranInstead} instead`;
  const firstNote = /^\[(.*)\]$/m.exec(end.report)?.[1];
  return oneLine(attempts.at(-1)?.cause ?? firstNote ?? `see \`sonata log ${order.id}\``, 400);
}
