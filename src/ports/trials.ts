import type { Result } from './problem.js';

export interface Repository {
  /** The top of the user's checkout. */
  readonly root: string;
  /** The same in every clone, and holds no credential or local path. */
  readonly id: string;
}

/** Something for a candidate to do, and the tests that tell whether it did. */
export interface TrialTask {
  /** The commit that made the change. A task of the user's own may have none. */
  readonly commit?: string;
  /** The commit that the work starts from. */
  readonly base: string;
  readonly title: string;
  /** What the candidate is told. */
  readonly brief: string;
  /** The test files that `commit` changed, from the top of the repository. */
  readonly tests: readonly string[];
}

/** A folder outside the user's checkout, with its own copy of the ignored dependencies and no later history. */
export interface ScratchCopy {
  readonly path: string;
}

/** Reads the user's repository, and never writes to it. */
export interface Repositories {
  /** The one that `directory` is in. */
  find(directory: string): Promise<Result<Repository>>;
  /** The task's start, with its tests, for a candidate to work in. `name` finds the same copy again after a crash. */
  copy(repository: Repository, task: TrialTask, name: string): Promise<Result<ScratchCopy>>;
  /**
   * A copy to run the check in. It has the changes made in `work`, less all that would tamper with the check: the
   * tests, what configures them and the dependencies are as the task has them.
   */
  copyForCheck(repository: Repository, task: TrialTask, work: ScratchCopy): Promise<Result<ScratchCopy>>;
  remove(copy: ScratchCopy): Promise<void>;
}
