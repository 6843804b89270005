import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { getOrElse } from 'fp-ts/lib/Either.js';
import type { Snapshot } from '../../ports/index.js';
import { git } from '../system/git.js';

const MOST_FILES = { inGit: 500_000, elsewhere: 50_000 };
const NOT_WATCHED = ['.git', '.sonata', 'node_modules'];

export function unlessUnreadable<A>(read: () => A): A | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const statsOf = (path: string): Stats | undefined => unlessUnreadable(() => lstatSync(path));

/** What git tracks or would, if `folder` is a part of a repository that it does not ignore. */
async function listedByGit(folder: string): Promise<{ names: string[]; head: string } | undefined> {
  const [listed, head] = await Promise.all([
    git(folder, 'ls-files', '-z', '--cached', '--others', '--exclude-standard'),
    git(folder, 'rev-parse', '--verify', '--quiet', 'HEAD'),
  ]);
  if (listed._tag === 'Left') return undefined;
  const names = listed.right.split('\0').filter((name) => name && name !== './' && !name.startsWith('.sonata/'));
  if (names.length === 0 && (await git(folder, 'check-ignore', '--quiet', '.'))._tag === 'Right') return undefined;
  return { names, head: getOrElse(() => '')(head) };
}

/** Goes by sizes and times, so it reads no file, runs no filter and leaves the index alone. */
export async function snapshotOf(directory: string): Promise<Snapshot | undefined> {
  const files = new Map<string, string>();
  const folders = [''];
  let most = MOST_FILES.elsewhere;
  for (const folder of folders) {
    const path = join(directory, folder);
    const byGit = !folder || existsSync(join(path, '.git')) ? await listedByGit(path) : undefined;
    if (byGit) {
      most = MOST_FILES.inGit;
      files.set(join(folder, '.git', 'HEAD'), byGit.head);
    }
    const names =
      byGit?.names ?? unlessUnreadable(() => readdirSync(path))?.filter((name) => !NOT_WATCHED.includes(name));
    for (const name of names ?? []) {
      const stats = statsOf(join(path, name));
      if (stats?.isDirectory()) folders.push(join(folder, name));
      else if (stats) files.set(join(folder, name), `${stats.size} ${stats.mtimeMs} ${stats.mode}`);
      if (files.size + folders.length > most) return undefined;
    }
  }
  return files;
}
