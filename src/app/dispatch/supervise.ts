import { getOrElseW, right } from 'fp-ts/lib/Either.js';
import type { Surroundings } from '../../domain/config/surroundings.js';
import { recordVerdict } from '../../domain/routing/review-verdicts.js';
import type { Needs, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { endRun } from './end-run.js';
import type { Environment } from './environment.js';
import { Journal } from './journal.js';
import { pause } from './poll.js';
import type { Ending } from './report.js';
import { boundSurroundings, capGuardOf } from './run-caps.js';
import { TeamOutage } from './team-outage.js';
import { tryRunners, type Walk, type WalkPorts } from './try-runners.js';

export type SupervisorPorts = WalkPorts & Needs<'capRecords' | 'catalog' | 'sessions'>;

const RENEW_MS = 60_000;

/** The candidates are read once. Caps and prices follow edits, as far as those tighten them or are confirmed. */
async function work(ports: SupervisorPorts, walk: Omit<Walk, 'around'>): Promise<Ending> {
  const guard = capGuardOf(ports, walk.order);
  const read = (): Promise<Result<Surroundings>> => boundSurroundings(ports, guard, walk.order.directory);
  const around = await read();
  if (around._tag === 'Left') return { state: 'FAILED', notes: [around.left.message], changed: [] };
  const renew = (): void => {
    guard.renew();
    stopRenewing = ports.clock.after(RENEW_MS, renew);
  };
  let stopRenewing = (): void => undefined;
  renew();
  try {
    const ending = await tryRunners(ports, {
      ...walk,
      around: around.right,
      outage: new TeamOutage(),
      reread: () => read().then(getOrElseW(() => undefined)),
    });
    if (ending.state === 'DONE' && ending.body)
      await recordVerdict(ports, { ...walk.order, agent: walk.order.id }, around.right.source.config, ending.body);
    return ending;
  } finally {
    stopRenewing();
    await guard.end();
  }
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
  const stopCounting = journal.countSilence();

  const result: { ending?: Ending } = {};
  const failed = (error: unknown): Ending => ({ state: 'FAILED', notes: [`sonata failed: ${messageOf(error)}`] });
  const ended = work(ports, { order, env, journal, cancelled: cancel.signal })
    .catch(failed)
    .then((ending) => (result.ending = ending));
  let failure: Ending | undefined;
  while (!result.ending) {
    // A run that nobody can see or stop must not go on.
    const isCancelled = await journal.exchange().catch((error: unknown) => (failure ??= failed(error)));
    if (isCancelled || terminated.aborted) cancel.abort();
    await Promise.race([ended, pause(ports.clock)]);
  }
  stopCounting();
  const ending = { ...result.ending, ...failure };
  await endRun(ports, { order, status: journal.status }, { ...ending, notes: [...ending.notes, ...journal.notes] });
  return right(undefined);
}
