import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { RecentMap } from '../../domain/routing/recent-map.js';
import { CONFIG_NAME, type Paths } from '../system/paths.js';
import { following } from '../system/read-file.js';
import { isPresent, readSmallFile } from './small-file.js';

export interface Lookup {
  /** The project config that applies, if there is one. */
  readonly config?: string;
  /** The folder of the project's own config, else its checkout, else the directory itself. */
  readonly root: string;
  /** `root`, or in a linked worktree its twin in the main checkout. */
  readonly mainRoot: string;
  /** Where a config was looked for and not found. */
  readonly searched: readonly string[];
}

export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

const STICKY_AND_WORLD_WRITABLE = 0o1002;

/** Anyone can leave a file in a folder such as /tmp, so its config is not one for the folders below it. */
const isPublic = (folder: string): boolean =>
  (statSync(folder).mode & STICKY_AND_WORLD_WRITABLE) === STICKY_AND_WORLD_WRITABLE;

/** The main checkout of the linked worktree at `top`. A plain checkout, a submodule and a bare repository have none. */
function mainCheckoutOf(top: string): string | undefined {
  const link = join(top, '.git');
  if (!statSync(link, { throwIfNoEntry: false })?.isFile()) return undefined;
  const target = /^gitdir: (.+)/.exec(readSmallFile(link).toString())?.[1];
  if (target === undefined) return undefined;
  const gitDirectory = resolve(top, target);
  const pointer = join(gitDirectory, 'commondir');
  if (!isPresent(pointer)) return undefined;
  const common = resolve(gitDirectory, readSmallFile(pointer).toString().trimEnd());
  return basename(common) === '.git' ? realPathOf(dirname(common)) : undefined;
}

/** Makes the search for a directory's project config. It takes a real path, and throws if it cannot see a place. */
export function createLookup(paths: Paths): (directory: string) => Lookup {
  const home = realPathOf(paths.home);
  const mainCheckouts = new RecentMap<string, () => string | undefined>(256);
  const mainCheckout = (top: string): string | undefined =>
    mainCheckouts.memo(top, () => following(join(top, '.git'), () => mainCheckoutOf(top)))();

  function twinOf(folder: string): string {
    let top = folder;
    while (!isPresent(join(top, '.git')) && top !== home && top !== dirname(top)) top = dirname(top);
    const main = mainCheckout(top);
    return main === undefined ? folder : join(main, relative(top, folder));
  }

  return (directory) => {
    const searched: string[] = [];
    const configIn = (folder: string): string | undefined => {
      const path = join(folder, CONFIG_NAME);
      if (!isPresent(path)) searched.push(path);
      else if (folder !== realPathOf(dirname(paths.machineConfig)) && (folder === directory || !isPublic(folder)))
        return path;
      return undefined;
    };

    let top = directory;
    for (; ; top = dirname(top)) {
      const config = configIn(top);
      if (config) return { config, root: top, mainRoot: twinOf(top), searched };
      if (isPresent(join(top, '.git'))) break;
      if (top === home || top === dirname(top)) return { root: directory, mainRoot: directory, searched };
    }

    const main = mainCheckout(top);
    if (main === undefined) return { root: top, mainRoot: top, searched };
    for (let folder = join(main, relative(top, directory)); ; folder = dirname(folder)) {
      const config = configIn(folder);
      if (config || folder === main) return { config, root: top, mainRoot: folder, searched };
    }
  };
}
