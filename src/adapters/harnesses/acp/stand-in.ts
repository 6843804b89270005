import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { HarnessTask } from '../../../ports/index.js';

/**
 * The folder in which an agent starts. opencode and reasonix load plugins and hooks from it, with no way to stop them,
 * so a run with limits starts in an empty folder and works on the tree from outside.
 */
export function startingFolder({ access, directory, scratch }: HarnessTask): string {
  if (access === 'full') return directory;
  const folder = join(scratch, 'start');
  mkdirSync(folder, { recursive: true });
  return realpathSync.native(folder);
}
