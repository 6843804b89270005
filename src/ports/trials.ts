import type { Variables } from './claude-code.js';
import type { Result } from './problem.js';

export interface Repository {
  /** The top of the user's checkout. */
  readonly root: string;
  /** The project's folder from there, with a slash at its end. Empty or absent at the top. */
  readonly folder?: string;
  /** The same in every clone, and holds no credential or local path. */
  readonly id: string;
}

/** Something for a candidate to do, and the tests that tell whether it did. Paths are from the top of the repository. */
export interface TrialTask {
  /** The commit that made the change. A task of the user's own has none. */
  readonly commit?: string;
  /** The commit that the work starts from. */
  readonly base: string;
  readonly title: string;
  /** What the candidate is told. */
  readonly brief: string;
  /** The command that judges this task. */
  readonly check: string;
  /** The tests and their setup that `commit` changed or deleted. Every copy has them as `commit` does. */
  readonly tests: readonly string[];
  /** Files that the work may change even if the check depends on them. */
  readonly editable?: readonly string[];
}

export interface ChangedFile {
  readonly path: string;
  readonly isDeleted: boolean;
  readonly isSubmodule: boolean;
  /** Added and removed. */
  readonly lines: number;
}

export interface Commit {
  readonly id: string;
  /** None for the first commit, or the oldest of a shallow clone. */
  readonly parents: readonly string[];
  readonly message: string;
  /** A renamed file is one deleted and one added. */
  readonly files: readonly ChangedFile[];
}

/** What the check showed of a task. */
export type Finding = 'suitable' | 'passes-before' | 'fails-after' | 'flaky' | 'timed-out';

/** A task as the user's file has it, with `base` resolved to a commit. */
export type WrittenTask = Pick<TrialTask, 'base' | 'brief' | 'editable'> & Partial<Pick<TrialTask, 'title' | 'check'>>;

/** A folder outside the user's checkout, with its own copy of the ignored dependencies and no later history. */
export interface ScratchCopy {
  readonly path: string;
  /** The project's folder in it, where the work is done and the check runs. */
  readonly directory: string;
}

/** Reads the user's repository, and never writes to it. */
export interface Repositories {
  /** The one that `directory` is in. */
  find(directory: string): Promise<Result<Repository>>;
  /** Those that touch the project's folder, newest first. */
  commits(repository: Repository, limit: number): Promise<Result<Commit[]>>;
  readTasks(repository: Repository, file: string): Promise<Result<WrittenTask[]>>;
  /** By the digest of a task. */
  findings(repository: Repository): ReadonlyMap<string, Finding>;
  keepFinding(repository: Repository, digest: string, finding: Finding): Promise<void>;
  /**
   * The task's start, with its tests, for a candidate to work in. `name` finds the same copy again, as it was left,
   * until it is removed.
   */
  copy(repository: Repository, task: TrialTask, name: string): Promise<Result<ScratchCopy>>;
  /**
   * A copy to run the check in. It has the changes made in `work`, less all that would tamper with the check: the
   * tests, what configures them and the dependencies are as the task has them. `added` gives files a last line, by path.
   */
  copyForCheck(
    repository: Repository,
    task: TrialTask,
    work?: ScratchCopy,
    added?: ReadonlyMap<string, string>,
  ): Promise<Result<ScratchCopy>>;
  /** With the copy in place of the checkout, as in a PATH that names its `.venv`. */
  environmentIn(
    repository: Repository,
    copy: ScratchCopy,
    env: Readonly<Record<string, string | undefined>>,
  ): Variables;
  /** False once it has been removed or cleared away. */
  has(copy: ScratchCopy): boolean;
  remove(copy: ScratchCopy): Promise<void>;
}
