import type { HarnessTask } from '../../ports/index.js';

/** A git hook that runs sonata passes on variables that would point any other git at the hook's own tree. */
export const withoutGitHook = (env: HarnessTask['env']): HarnessTask['env'] =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name)));
