import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { ScratchCopy, TrialTask } from '../../ports/index.js';
import { isTest, runnable } from '../dispatch/file-kinds.js';
import { INTERRUPTED, type Trial } from './pair.js';

export type WorkResult = 'solved' | 'failed' | 'skips-tests' | 'flaky';

/** For the languages in which a test file runs from top to bottom. */
const FAILING_LINES: readonly (readonly [RegExp, string])[] = [
  [/\.[cm]?[jt]sx?$/, ";throw new Error('This test must fail.');"],
  [/\.(py|rb)$/, "raise Exception('This test must fail.')"],
  [/\.(sh|bash)$/, 'exit 1'],
];

async function checkOnce(
  trial: Trial,
  task: TrialTask,
  work?: ScratchCopy,
  added?: ReadonlyMap<string, string>,
): Promise<Either<string, boolean>> {
  const { ports, repository, order, keyVariables, signal } = trial;
  if (signal.aborted) return left(INTERRUPTED);
  const copy = await ports.repositories.copyForCheck(repository, task, work, added);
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
  return state === 'cancelled' || trial.signal.aborted ? left(INTERRUPTED) : right(state === 'passed');
}

/**
 * Source that ends the tests early also passes tests that cannot pass. The real change shows that they cannot.
 * This misses an exit inside a test that the runner calls only after it has loaded the whole file.
 */
async function unlessSkipped(trial: Trial, task: TrialTask, work: ScratchCopy): Promise<Either<string, WorkResult>> {
  const added = new Map(
    runnable(task.tests.filter(isTest)).flatMap((path) =>
      FAILING_LINES.filter(([ending]) => ending.test(path)).map(([, line]) => [path, line] as const),
    ),
  );
  if (task.commit === undefined || added.size === 0) return right('solved');
  const ofWork = await checkOnce(trial, task, work, added);
  if (ofWork._tag === 'Left') return ofWork;
  if (!ofWork.right) return right('solved');
  const ofCommit = await checkOnce(trial, { ...task, base: task.commit, tests: [] }, undefined, added);
  return ofCommit._tag === 'Left' ? ofCommit : right(ofCommit.right ? 'solved' : 'skips-tests');
}

/** Checks the work twice, each time in a new copy, since only that shows a flaky check. */
export async function checkWork(trial: Trial, task: TrialTask, work: ScratchCopy): Promise<Either<string, WorkResult>> {
  const first = await checkOnce(trial, task, work);
  if (first._tag === 'Left') return first;
  const second = await checkOnce(trial, task, work);
  if (second._tag === 'Left') return second;
  if (first.right !== second.right) return right('flaky');
  return first.right ? unlessSkipped(trial, task, work) : right('failed');
}
