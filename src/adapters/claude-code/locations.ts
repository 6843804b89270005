// Where Claude Code looks for its files. The hook uses this too, so it imports nothing heavy.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readIfPresent } from '../system/read-file.js';

export const userFolder = (home: string): string => resolve(process.env.CLAUDE_CONFIG_DIR || join(home, '.claude'));

/** A project's personal settings. */
export const localSettings = (project: string): string => join(project, '.claude', 'settings.local.json');

/** `directory` and the folders above it, as far as the top of its checkout. */
function foldersUp(directory: string): string[] {
  const isTop = existsSync(join(directory, '.git')) || dirname(directory) === directory;
  return isTop ? [directory] : [directory, ...foldersUp(dirname(directory))];
}

/** The top of the checkout that `directory` is in, and for a linked worktree then the top of the main one. */
export function checkoutsOf(directory: string): string[] {
  const top = foldersUp(directory).at(-1) ?? directory;
  const git = statSync(join(top, '.git'), { throwIfNoEntry: false });
  if (!git) return [];
  const link = git.isFile() ? /^gitdir: (.+)/.exec(readIfPresent(join(top, '.git')) ?? '')?.[1] : undefined;
  const worktrees = link && dirname(resolve(top, link));
  return worktrees && basename(worktrees) === 'worktrees' ? [top, dirname(dirname(worktrees))] : [top];
}

/** The folders that a session started in `directory` takes agents from, strongest first. */
export function agentFolders(directory: string, home: string): string[] {
  const projects = [...foldersUp(directory), ...checkoutsOf(directory)].filter((folder) => folder !== home);
  const folders = [...projects.map((folder) => join(folder, '.claude')), userFolder(home)];
  return [...new Set(folders)].map((folder) => join(folder, 'agents'));
}
