import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { ScratchCopy, TrialTask } from '../../ports/index.js';
import type { Trial } from './pair.js';

async function checkOnce(trial: Trial, task: TrialTask, work: ScratchCopy): Promise<Either<string, boolean>> {
  const { ports, repository, order, keyVariables, signal } = trial;
  const copy = await ports.repositories.copyForCheck(repository, task, work);
  if (copy._tag === 'Left') return left(copy.left.message);
  const { state } = await ports.checks
    .run(
      {
        command: task.check,
        directory: copy.right.directory,
        env: ports.repositories.environmentIn(repository, copy.right, trial.env),
        keyVariables,
        timeoutSeconds: order.settings.runTimeoutSeconds,
      },
      signal,
    )
    .finally(() => ports.repositories.remove(copy.right));
  return state === 'cancelled' || signal.aborted ? left('interrupted') : right(state === 'passed');
}

/** Checks the work twice, each time in a new copy, since only that shows a flaky check. */
export async function checkWork(
  trial: Trial,
  task: TrialTask,
  work: ScratchCopy,
): Promise<Either<string, 'solved' | 'failed' | 'flaky'>> {
  const first = await checkOnce(trial, task, work);
  if (first._tag === 'Left') return first;
  const second = await checkOnce(trial, task, work);
  if (second._tag === 'Left') return second;
  if (first.right !== second.right) return right('flaky');
  return right(first.right ? 'solved' : 'failed');
}
