import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { isWithin } from '../../domain/delegation/access.js';
import { readIfReadable } from '../system/read-file.js';

/** Caches hold the later code, and the others hold history or secrets. */
const LEFT_OUT = /^(\.cache|\.vite(st|-temp)?|\.tmp|__pycache__|.*\.tsbuildinfo|\.git|\.env(\..*)?)$/;
/** Where installers write absolute paths: launchers, and editable installs. */
const NAMES_PATHS =
  /(\/\.?bin\/[^/]+|\.pth|\.egg-link|\/(__editable__|_editable_)[^/]*|\/direct_url\.json|\/pyvenv\.cfg|\/\.modules\.yaml|\/\.pnpm-workspace-state[^/]*)$/;
const LARGEST_LAUNCHER = 2 ** 20;
/** Python finds its standard library by following this link. */
const INTERPRETER = /\/bin\/(python|pypy)[\d.]*t?$/;

export interface Mirror {
  /** Folders of the user's, each with the one that stands for it in the copy. The first that fits counts. */
  readonly places: readonly (readonly [string, string])[];
  /** The top of the mirror. */
  readonly top: string;
  /** How each file was when it had been copied, by its path from the top. No program can set a file's ctime. */
  readonly stamps: Map<string, string>;
}

const statsOf = (path: string): fs.Stats | undefined => fs.lstatSync(path, { throwIfNoEntry: false });
const stampOf = (stats?: fs.Stats): string => (stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '');

/** Also takes folders that were made read-only. */
export async function removeAll(path: string): Promise<void> {
  const unlock = (folder: string): void => {
    if (!statsOf(folder)?.isDirectory()) return;
    fs.chmodSync(folder, 0o700);
    for (const name of fs.readdirSync(folder)) unlock(join(folder, name));
  };
  const remove = (): Promise<void> => fs.promises.rm(path, { recursive: true, force: true });
  await remove().catch(() => {
    unlock(path);
    return remove();
  });
}

export function relocate(text: string, places: Mirror['places']): string {
  const sources = places.map(([from]) => from.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp(`(?<![\\w.-])(${sources.join('|')})(?![\\w.-])`, 'g');
  return text.replace(pattern, (found) => places.find(([from]) => from === found)?.[1] ?? found);
}

/** What pip copied from the checkout itself, which is the later code. */
function installedFrom(places: Mirror['places'], folder: string, names: readonly string[]): string[] {
  return names
    .filter((name) => name.endsWith('.dist-info'))
    .flatMap((name) => {
      const origin = readIfReadable(join(folder, name, 'direct_url.json')) ?? '';
      if (relocate(origin, places) === origin || /"editable":\s*true/.test(origin)) return [];
      const record = readIfReadable(join(folder, name, 'RECORD')) ?? '';
      return record.split('\n').map((line) => line.split(/[/,]/, 1).join(''));
    });
}

function copyFile(source: string, target: string, { places, top, stamps }: Mirror): void {
  if (NAMES_PATHS.test(source) && fs.statSync(source).size < LARGEST_LAUNCHER) {
    const text = fs.readFileSync(source, 'utf8');
    const moved = text.includes('\0') ? text : relocate(text, places);
    if (moved !== text) return fs.writeFileSync(target, moved, { mode: fs.statSync(source).mode, flag: 'wx' });
  }
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
  stamps.set(target.slice(top.length), stampOf(statsOf(target)));
}

async function copyLink(source: string, target: string, mirror: Mirror): Promise<void> {
  const { places } = mirror;
  const written = resolve(dirname(source), fs.readlinkSync(source));
  const real = fs.existsSync(source) ? fs.realpathSync.native(source) : undefined;
  const [moved] = [written, real ?? written].flatMap((path) =>
    places.filter(([from]) => isWithin(from, path)).map(([from, to]) => join(to, relative(from, path))),
  );
  if (moved !== undefined) {
    fs.symlinkSync(relative(dirname(target), moved) || '.', target);
    return;
  }
  if (real === undefined || places.some(([from]) => isWithin(real, from))) return;
  // A link to anything else of the user's, as after `npm link`, becomes a copy.
  if (INTERPRETER.test(source)) fs.symlinkSync(real, target);
  else if (fs.statSync(real).isFile()) copyFile(real, target, mirror);
  else if (fs.statSync(real).isDirectory())
    await mirrorFolder(real, target, { ...mirror, places: [...places, [real, target]] });
}

/** Makes `target` the same as `source`, and copies only what is missing or was changed. */
export async function mirrorFolder(source: string, target: string, mirror: Mirror): Promise<void> {
  if (statsOf(target)?.isDirectory()) fs.chmodSync(target, 0o755);
  else {
    fs.rmSync(target, { force: true });
    fs.mkdirSync(target);
  }
  const all = fs.readdirSync(source, { withFileTypes: true });
  const isPackages = basename(source) === 'site-packages';
  const own = isPackages
    ? installedFrom(
        mirror.places,
        source,
        all.map(({ name }) => name),
      )
    : [];
  const entries = all.filter(({ name }) => !LEFT_OUT.test(name) && !own.includes(name));
  const wanted = new Set(entries.map(({ name }) => name));
  const present = new Set(fs.readdirSync(target));
  for (const name of present) if (!wanted.has(name)) await removeAll(join(target, name));

  for (const entry of entries) {
    const [from, to] = [join(source, entry.name), join(target, entry.name)];
    if (entry.isDirectory()) {
      await mirrorFolder(from, to, mirror);
      continue;
    }
    if (present.has(entry.name)) {
      if (mirror.stamps.get(to.slice(mirror.top.length)) === stampOf(statsOf(to))) continue;
      await removeAll(to);
    }
    if (entry.isSymbolicLink()) await copyLink(from, to, mirror);
    else if (entry.isFile()) copyFile(from, to, mirror);
  }
  // Calls that block are several times quicker on small files, so other work gets its turn here.
  await breathe();
}
