import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';
import { errorCode } from './read-file.js';

const LOCK_WITHIN_MS = 40_000;
const LOCK_POLL_MS = 25;

/** Writes atomically, through a symlink, and keeps an existing file's mode. For files that the user also edits. */
export async function writeSharedFile(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, text);
}

/** Writes atomically, for the user's eyes only. */
export async function writePrivateFile(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, text, { mode: 0o600 });
}

/** The library's own retries would also wait out a full or read-only disk. */
async function acquire(path: string): Promise<() => Promise<void>> {
  const deadline = performance.now() + LOCK_WITHIN_MS;
  for (;;) {
    try {
      return await lock(path, { realpath: false });
    } catch (error) {
      if (errorCode(error) !== 'ELOCKED' || performance.now() > deadline) throw error;
    }
    await sleep(LOCK_POLL_MS);
  }
}

/** Runs `work` while no other sonata process holds the lock of `path`, which need not exist. */
export async function withLock<A>(path: string, work: () => Promise<A>): Promise<A> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const release = await acquire(path);
  try {
    return await work();
  } finally {
    await release();
  }
}
