import { constants } from 'node:fs';
import { access, mkdir, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import { lock } from 'proper-lockfile';
import type { Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { writePrivateFile, writeSharedFile } from '../system/write-file.js';
import type { Document, Store } from './stores.js';

/** Longer than another process may take over a renewal. */
const LOCK_RETRIES = { retries: 300, minTimeout: 10, maxTimeout: 200 };
const ROOM_BYTES = 16_384;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const realPathOf = ({ path }: Store): Promise<string> => realpath(path).catch(() => path);

/** Runs `work` while no other sonata process changes the store, and no signal ends this one. */
export async function exclusively<A>(store: Store, work: () => Promise<A>): Promise<A> {
  const path = await realPathOf(store);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  // A lock that lapses while the machine sleeps must not end a process that holds the only copy of a token.
  const release = await lock(path, { realpath: false, retries: LOCK_RETRIES, onCompromised: () => undefined });
  const holdOff = (): void => undefined;
  for (const signal of SIGNALS) process.on(signal, holdOff);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
    for (const signal of SIGNALS) process.off(signal, holdOff);
  }
}

/** Throws if the file could not be replaced. It leaves the file alone, since its owner may be writing it. */
export async function checkReplaceable(store: Store): Promise<void> {
  const path = await realPathOf(store);
  await access(path, constants.W_OK);
  const { size, mode } = await stat(path);
  if ((mode & constants.S_IWUSR) === 0) throw new Error('it is read-only');
  const probe = `${path}.sonata-probe`;
  await writeFile(probe, Buffer.alloc(size + ROOM_BYTES)).finally(() => rm(probe, { force: true }));
}

/** Applies `change` to the file as it is now. A change that gives nothing writes nothing. */
export async function rewrite(
  store: Store,
  change: (document: Document) => Document | undefined,
): Promise<Result<void>> {
  const current = store.load();
  if (current._tag === 'Left') return current;
  const changed = change(current.right);
  const write = store.isOwn ? writePrivateFile : writeSharedFile;
  try {
    if (changed) await write(store.path, `${JSON.stringify(changed, null, 2)}\n`);
    return right(undefined);
  } catch (error) {
    return cannotWrite(store, error);
  }
}

export const cannotWrite = ({ path }: Store, error: unknown): Result<never> =>
  fail('bad-file', `Cannot write ${path}: ${messageOf(error)}`);
