import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pruneSessions } from '../claude-code/session-files.js';
import type { Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';

/**
 * Claude Code starts a watcher each time that one process of it resumes a session. The newest takes over, so nothing
 * hangs on whether an earlier one still lives. Gives a test of whether this one has been replaced in its turn.
 */
export function takeTheWatch({ state }: Paths, client: number, port: number): () => boolean {
  const folder = join(state, 'watchers');
  const [file, self] = [join(folder, `${client}-${port}`), String(process.pid)];
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, self, { mode: 0o600 });
    pruneSessions(folder);
  } catch {
    // On a full or read-only disk, two watchers are better than none.
    return () => false;
  }
  return () => (readIfReadable(file) || self) !== self;
}
