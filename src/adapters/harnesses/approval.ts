import type { Approval, HarnessTask } from '../../ports/index.js';
import { isConfigPath, writesConfig } from '../shell/config-writes.js';

/** What a tool call runs, or the files that it changes. */
export interface Reach {
  readonly command?: unknown;
  /** Where the command starts, if not in the run's folder. */
  readonly cwd?: unknown;
  readonly paths?: readonly unknown[];
}

/** Marks the approval of a call that changes a sonata config, which waits for the user whatever the run's access. */
export function marked(approval: Approval, { command, cwd, paths = [] }: Reach, task: HarnessTask): Approval {
  const [directory, home] = [typeof cwd === 'string' ? cwd : task.directory, task.env.HOME];
  const changesConfig =
    (typeof command === 'string' && writesConfig(command, directory, home)) ||
    paths.some((path) => typeof path === 'string' && isConfigPath(path, directory, home));
  return changesConfig ? { ...approval, changesConfig } : approval;
}

/** An edit that replaces one text with another, as a diff shows it. */
export const replacementOf = (before: string, after: string): string =>
  `${before.replace(/^/gm, '-')}\n${after.replace(/^/gm, '+')}`;
