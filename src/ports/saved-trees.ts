import type { Result } from './problem.js';

/** What putting a tree back replaced. None of it is deleted. */
export interface Replaced {
  readonly paths: readonly string[];
  /** Holds those files, and git's index, as they were. */
  readonly folder: string;
  /** New branches, which hold the commits that were made meanwhile. */
  readonly branches: readonly string[];
}

/** A checkout at one moment: its files, git's index, its branch and its stashes. */
export interface SavedTree {
  /** Holds the saved files in `before`, and beside that what each restore replaced. */
  readonly folder: string;
  /** Other checkouts, and what is ignored and large. These are neither saved nor put back. */
  readonly leftAlone: readonly string[];
  /** Whether a restore would undo what is done in this folder. */
  covers(directory: string): boolean;
  restore(): Promise<Result<Replaced>>;
  /** Drops the copies of the files that have not changed, and gives whether any are left. It ends restoring. */
  release(): Promise<boolean>;
}

export interface SavedTrees {
  /** Saves the checkout that `directory` is in. The copies outlast the run's folder, unless it is the run's worktree. */
  save(directory: string, id: string, isWorktree?: boolean): Promise<Result<SavedTree>>;
}
