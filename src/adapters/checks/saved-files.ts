import { constants, existsSync, lstatSync, type Stats } from 'node:fs';
import { chmod, copyFile, cp, mkdir, readdir, rename, rm, rmdir, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { chunksOf } from 'fp-ts/lib/ReadonlyArray.js';
import { errorCode } from '../system/read-file.js';

const COPYING = { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };

export interface Size {
  readonly files: number;
  readonly bytes: number;
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

const isCopyable = (stats: Stats): boolean => stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();

/** No program can set a file's ctime, so an edit that keeps its size and mtime still shows. */
const isSame = (a?: Stats, b?: Stats): boolean =>
  (['mode', 'size', 'ino', 'mtimeMs', 'ctimeMs'] as const).every((key) => a?.[key] === b?.[key]);

/** What lies at and below `start`, parents first. Gives nothing when that is more than `most`. */
export async function entriesOf(
  top: string,
  start: string,
  most: Size,
  isLeftAlone: (path: string) => boolean = () => false,
): Promise<Map<string, Stats> | undefined> {
  const entries = new Map<string, Stats>();
  const paths = [start];
  let bytes = 0;
  for (const path of paths) {
    const stats = isLeftAlone(path) ? undefined : statsOf(join(top, path));
    if (!stats || !isCopyable(stats)) continue;
    entries.set(path, stats);
    if (stats.isDirectory()) for (const name of await readdir(join(top, path))) paths.push(join(path, name));
    else bytes += stats.size;
    if (paths.length > most.files || bytes > most.bytes) return undefined;
  }
  return entries;
}

/** A program that has the file open goes on writing to the moved one, unless that is on another disk. */
async function move(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true });
  await rename(from, to).catch(async (error: unknown) => {
    if (errorCode(error) !== 'EXDEV') throw error;
    await cp(from, to, COPYING);
    await rm(from);
  });
}

/** Nothing is still under way when it fails. */
async function inBatches<Item>(items: readonly Item[], work: (item: Item) => Promise<void>): Promise<void> {
  for (const batch of chunksOf(64)(items)) {
    const started = batch.map(work);
    await Promise.allSettled(started);
    await Promise.all(started);
  }
}

/** Plain copies, since git would drop modes and run filters. At every moment each version of a file is whole somewhere. */
export class SavedFiles {
  /** Of the files that have been put back, which now look newer than their copies. */
  readonly #putBack = new Map<string, Stats | undefined>();
  readonly #children = new Map<string, string[]>();

  constructor(
    private readonly top: string,
    private readonly copies: string,
    private readonly entries: ReadonlyMap<string, Stats>,
    private readonly isLeftAlone: (path: string) => boolean,
  ) {}

  async save(): Promise<void> {
    const files: [string, Stats][] = [];
    for (const [path, stats] of this.entries) {
      if (path !== '.') this.#children.get(dirname(path))?.push(path);
      if (stats.isDirectory()) {
        this.#children.set(path, []);
        await mkdir(join(this.copies, path), { recursive: true });
      } else files.push([path, stats]);
    }
    await inBatches(files, ([path, stats]) => {
      const [from, to] = [join(this.top, path), join(this.copies, path)];
      return stats.isFile() ? copyFile(from, to, COPYING.mode) : cp(from, to, COPYING);
    });
  }

  /** Moves what differs into `aside`, and gives its paths. It follows no link. */
  async restore(aside: string, path = '.'): Promise<string[]> {
    const [file, saved] = [join(this.top, path), this.entries.get(path)];
    if (!saved && this.isLeftAlone(path)) return [];
    const present = statsOf(file);
    if (present && !saved && !isCopyable(present)) return [];
    if (!saved?.isDirectory() && isSame(this.#putBack.get(path) ?? saved, present)) return [];

    const isMoved = present && !present.isDirectory();
    if (isMoved) await move(file, join(aside, path));
    let replaced = isMoved || (saved && !saved.isDirectory()) ? [path] : [];
    if (saved?.isDirectory()) await mkdir(file, { recursive: true });
    if (saved?.isDirectory() || present?.isDirectory()) {
      const found = (await readdir(file)).map((name) => join(path, name));
      for (const child of new Set([...found, ...(this.#children.get(path) ?? [])]))
        replaced = replaced.concat(await this.restore(aside, child));
      if (saved?.isDirectory()) await chmod(file, saved.mode);
      else if ((await readdir(file)).length === 0) await rmdir(file);
    }
    if (saved && !saved.isDirectory()) {
      await cp(join(this.copies, path), file, { ...COPYING, force: false, errorOnExist: true });
      this.#putBack.set(path, statsOf(file));
    }
    return replaced;
  }

  async release(): Promise<void> {
    await inBatches([...this.entries], async ([path, saved]) => {
      if (!saved.isDirectory() && isSame(this.#putBack.get(path) ?? saved, statsOf(join(this.top, path))))
        await unlink(join(this.copies, path));
    });
    for (const path of [...this.#children.keys()].reverse()) {
      const copy = join(this.copies, path);
      if (existsSync(copy) && (await readdir(copy)).length === 0) await rmdir(copy);
    }
  }
}
