import { left, type Either } from 'fp-ts/lib/Either.js';
import type { Repository, RunOrder, TrialTask, TrialTaskId } from '../../ports/index.js';
import { boundSurroundings, capGuardOf } from '../dispatch/run-caps.js';
import { prepareRunner, type Runner } from '../dispatch/runner.js';
import type { Entrant } from './entrant.js';
import type { SharedOrder } from './entrants.js';
import { digestOf } from './find-tasks.js';
import type { TrialPorts, TrialRequest } from './request.js';

/** Why a pair has no outcome after Ctrl-C. */
export const INTERRUPTED = 'interrupted';

/** What a trial's steps share. */
export interface Trial extends Pick<TrialRequest, 'env' | 'signal' | 'redo'> {
  readonly ports: TrialPorts;
  readonly repository: Repository;
  readonly order: SharedOrder;
  readonly keyVariables: readonly string[];
}

/** One candidate on one task. */
export interface Pair {
  /** Names its outcome, its copy and its runs, so that the same command finds them again. */
  readonly id: string;
  readonly entrant: Entrant;
  readonly task: TrialTask;
  readonly digest: string;
}

export async function pairId({ order }: Trial, entrant: Entrant, { repository, task }: TrialTaskId): Promise<string> {
  const parts = [repository, task, entrant.key, entrant.gateway, entrant.modelId, order.role, order.access];
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(JSON.stringify(parts)));
  return [...new Uint8Array(hash, 0, 12)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
}

export async function pairOf(trial: Trial, entrant: Entrant, task: TrialTask): Promise<Pair> {
  const digest = digestOf(task);
  return { id: await pairId(trial, entrant, { repository: trial.repository.id, task: digest }), entrant, task, digest };
}

export function orderOf({ ports, order }: Trial, { key, candidate }: Entrant, title = ''): RunOrder {
  const id = ports.runs.newId();
  const startedAt = ports.clock.now();
  return { ...order, id, startedAt, title, alias: key, candidates: [candidate], task: order.task ?? id };
}

/** The entrant's runner under the configs and the spend as they are now, or why it may not start. */
export async function runnerOf(trial: Trial, entrant: Entrant): Promise<Either<string, Runner>> {
  const { ports } = trial;
  const order = orderOf(trial, entrant);
  const around = await boundSurroundings(ports, capGuardOf(ports, order), order.directory);
  if (around._tag === 'Left') return left(around.left.message);
  return prepareRunner(ports, { order, around: around.right }, entrant.candidate);
}
