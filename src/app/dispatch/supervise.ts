import { right } from 'fp-ts/lib/Either.js';
import type { Environment } from '../../domain/dispatch/environment.js';
import type { Ending } from '../../domain/dispatch/report.js';
import { fail, messageOf } from '../../domain/problem.js';
import type { Needs, Result } from '../../ports/index.js';
import { surroundingsWithoutLogins } from '../surroundings.js';
import { endRun } from './end-run.js';
import { Journal } from './journal.js';
import { pause } from './poll.js';
import { tryLanes, type Walk, type WalkPorts } from './try-lanes.js';

export type SupervisorPorts = WalkPorts & Needs<'catalog'>;

/** The config is read once, so that a model cannot lift its own cap by editing it. */
async function work(ports: SupervisorPorts, walk: Omit<Walk, 'around'>): Promise<Ending> {
  const source = await ports.configFiles.forDirectory(walk.order.directory);
  const around = source._tag === 'Left' ? source : await surroundingsWithoutLogins(ports, source.right);
  if (around._tag === 'Left') return { state: 'FAILED', notes: [around.left.message], changed: [] };
  return tryLanes(ports, { ...walk, around: around.right });
}

/** Owns a run from its start to its end. `terminated` cancels it. */
export async function supervise(
  ports: SupervisorPorts,
  id: string,
  env: Environment,
  terminated: AbortSignal,
): Promise<Result<void>> {
  const run = await ports.runs.find(id);
  if (run._tag === 'Left') return run;
  if (run.right.status.end) return fail('conflict', `Run ${id} has ended.`);
  const { order } = run.right;
  const journal = new Journal(ports, run.right);
  const cancel = new AbortController();

  const result: { ending?: Ending } = {};
  const failed = (error: unknown): Ending => ({ state: 'FAILED', notes: [`sonata failed: ${messageOf(error)}`] });
  void work(ports, { order, env, journal, cancelled: cancel.signal })
    .catch(failed)
    .then((ending) => (result.ending = ending));
  let fault: Ending | undefined;
  while (!result.ending) {
    // A run that nobody can see or stop must not go on.
    const isCancelled = await journal.exchange().catch((error: unknown) => (fault ??= failed(error)));
    if (isCancelled || terminated.aborted) cancel.abort();
    await pause(ports.clock);
  }
  await endRun(ports, { order, status: journal.status }, { ...result.ending, ...fault });
  return right(undefined);
}
