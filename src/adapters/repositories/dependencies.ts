import { existsSync, lstatSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDependency } from '../../app/dispatch/file-kinds.js';
import { git } from '../system/git.js';
import { entriesOf, orThrow } from './export-tree.js';
import { readGit } from './history.js';
import { mirrorFolder } from './mirror.js';

interface Mirrored {
  readonly source: string;
  readonly path: string;
  readonly stamps: Map<string, string>;
}

const isRealFolder = (path: string): boolean =>
  existsSync(path) && realpathSync(path) === path && statSync(path).isDirectory();

const hasRoom = (copy: string, name: string): boolean =>
  isRealFolder(dirname(join(copy, name))) && !lstatSync(join(copy, name), { throwIfNoEntry: false });

/** The checkout's folders of dependencies that git does not track, from its top. */
async function dependenciesOf(root: string): Promise<string[]> {
  const untracked = entriesOf(orThrow(await readGit(root, 'ls-files', '-z', '--others', '--directory')));
  const holdsThem = (path: string): boolean =>
    isDependency(path) ||
    existsSync(join(root, path, 'pyvenv.cfg')) ||
    (/(^|\/)deps$/.test(path) && existsSync(join(root, path, '../mix.exs')));
  return untracked
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => existsSync(join(root, path)) && statSync(join(root, path)).isDirectory() && holdsThem(path));
}

/** Gives a worktree its own copy of those that it ignores, so that none is committed with the work. */
export async function copyIgnoredDependencies(directory: string, worktree: string): Promise<void> {
  const root = orThrow(await git(directory, 'rev-parse', '--show-toplevel'));
  const folders: (readonly [string, string])[] = [];
  for (const name of await dependenciesOf(root))
    if (hasRoom(worktree, name) && (await git(worktree, 'check-ignore', '--quiet', '--', `${name}/`))._tag === 'Right')
      folders.push([realpathSync.native(join(root, name)), join(worktree, name)]);
  for (const [source, top] of folders)
    await mirrorFolder(source, top, { places: [...folders, [root, worktree]], top, stamps: new Map() });
}

/** Copies of the user's dependencies. One that is given back is moved into the next scratch copy, and repaired there. */
export class Dependencies {
  readonly #spare: Mirrored[] = [];
  readonly #lent = new Map<string, Mirrored[]>();

  constructor(private readonly newFolder: () => string) {}

  /** Gives the paths that it filled. */
  async lend(root: string, copy: string): Promise<string[]> {
    const names = (await dependenciesOf(root)).filter((name) => hasRoom(copy, name));
    const folders = names.map((name) => [realpathSync.native(join(root, name)), join(copy, name)] as const);
    const lent: Mirrored[] = [];
    this.#lent.set(copy, lent);
    for (const [source, path] of folders) {
      const index = this.#spare.findIndex((each) => each.source === source);
      const [spare] = index < 0 ? [] : this.#spare.splice(index, 1);
      if (spare) renameSync(spare.path, path);
      const stamps = spare?.stamps ?? new Map<string, string>();
      await mirrorFolder(source, path, { places: [...folders, [root, copy]], top: path, stamps });
      lent.push({ source, path, stamps });
    }
    mkdirSync(join(copy, '.git/info'), { recursive: true });
    writeFileSync(
      join(copy, '.git/info/exclude'),
      names.map((name) => `/${name.replace(/[\\*?[]/g, '\\$&')}\n`).join(''),
    );
    return names;
  }

  takeBack(copy: string): void {
    for (const each of this.#lent.get(copy) ?? []) {
      try {
        // Through a link, this could move a folder of the user's.
        if (!isRealFolder(each.path)) continue;
        const path = join(this.newFolder(), 'spare');
        renameSync(each.path, path);
        this.#spare.push({ ...each, path });
      } catch {
        // It goes with its copy, and the next one is made afresh.
      }
    }
    this.#lent.delete(copy);
  }
}
