import type { RunOrder } from '../../ports/index.js';

/** Where a run's model works. Its configs are those of the folder that it was started from. */
export const workFolderOf = ({ trial, worktree, directory }: RunOrder): string =>
  trial?.copy.directory ?? worktree?.directory ?? directory;
