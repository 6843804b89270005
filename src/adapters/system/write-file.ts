import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { lock } from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';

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

/** Runs `work` while no other sonata process holds the lock of `path`, which need not exist. */
export async function withLock<A>(path: string, work: () => Promise<A>): Promise<A> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const release = await lock(path, { realpath: false, retries: { retries: 200, minTimeout: 10, maxTimeout: 200 } });
  try {
    return await work();
  } finally {
    await release();
  }
}
