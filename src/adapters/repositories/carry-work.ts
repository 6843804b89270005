import { copyFileSync, existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync, type Stats } from 'node:fs';
import { dirname, isAbsolute, join, posix, resolve } from 'node:path';
import { fromFolder, isDependency, isSetup, isTest } from '../../app/dispatch/file-kinds.js';
import { isWithin } from '../../domain/delegation/access.js';
import type { Repository, ScratchCopy, TrialTask } from '../../ports/index.js';
import { fieldsOf, parseJson } from '../system/outside-data.js';
import { readIfReadable } from '../system/read-file.js';
import { bareGit, entriesOf } from './export-tree.js';

const wordsOf = (command: string): string[] => [
  ...command.split(/[\s;&|()<>='"`]+/),
  ...[...command.matchAll(/(["'])(.*?)\1/g)].map(([, , quoted = '']) => quoted),
];
const isScript = (word: string): boolean => /\.(sh|bash)$|(^|\/)(scripts?|tools|ci)\//.test(word);

/** The paths that the check names: itself, by a script of package.json, or by the scripts that those and make run. */
function namedBy(check: string, { directory }: ScratchCopy, folder = ''): Set<string> {
  const read = (name: string): string => readIfReadable(join(directory, name)) ?? '';
  const scripts = fieldsOf(fieldsOf(parseJson(read('package.json'))).scripts);
  const words = new Set(wordsOf(check));
  for (const word of words) {
    const commands = [word, `pre${word}`, `post${word}`].map((name) => scripts[name]);
    const file = word === 'make' ? 'Makefile' : word;
    const script = /^(Makefile|[^/].*\.(sh|bash))$/.test(file) ? read(file) : '';
    const more = commands.flatMap((each) => (typeof each === 'string' ? wordsOf(each) : []));
    for (const each of [...more, ...wordsOf(script).filter(isScript)]) words.add(each);
  }
  // `node run` and `python -m tools.run` leave the ending out.
  const spellings = (word: string): string[] => [word, `${word}.js`, `${word.replaceAll('.', '/')}.py`];
  return new Set([...words].flatMap(spellings).map((word) => posix.join(folder, word)));
}

const parentsOf = (path: string): string[] => (path.includes('/') ? [...parentsOf(dirname(path)), dirname(path)] : []);
const statsOf = (top: string, path: string): Stats | undefined => lstatSync(join(top, path), { throwIfNoEntry: false });

/** Whether a link or a file stands where one of the path's folders should. */
const isBlocked = (top: string, path: string): boolean =>
  parentsOf(path).some((parent) => statsOf(top, parent)?.isDirectory() === false);

function carry(path: string, from: string, to: string): void {
  const stats = isBlocked(from, path) ? undefined : statsOf(from, path);
  if (!stats || isBlocked(to, path) || statsOf(to, path)) return;
  const target = join(to, path);
  mkdirSync(dirname(target), { recursive: true });
  if (stats.isFile()) copyFileSync(join(from, path), target);
  if (!stats.isSymbolicLink()) return;
  const link = readlinkSync(join(from, path));
  if (!isAbsolute(link) && isWithin(to, resolve(dirname(target), link))) symlinkSync(link, target);
}

/** Brings a candidate's changes into a fresh copy. Git reads only that copy's `.git`, and no link is followed. */
export async function carryWork(
  { folder }: Repository,
  task: TrialTask,
  work: ScratchCopy,
  fresh: ScratchCopy,
  dependencies: readonly string[],
): Promise<void> {
  if (!existsSync(work.path) || lstatSync(work.path).isSymbolicLink()) return;
  const named = namedBy(task.check, fresh, folder);
  const isAllowed = (path: string): boolean => {
    const name = fromFolder(path, folder);
    if (dependencies.some((each) => isWithin(each, path))) return false;
    if (task.editable?.includes(path)) return true;
    return !(task.tests.includes(path) || named.has(path) || isTest(name) || isSetup(name) || isDependency(name));
  };
  const listing = ['ls-files', '-z', '--modified', '--others', '--exclude-standard'];
  const trees = [`--git-dir=${join(fresh.path, '.git')}`, `--work-tree=${work.path}`];
  const changed = entriesOf(await bareGit({ cwd: work.path }, ...trees, ...listing)).filter(isAllowed);
  for (const path of changed)
    if (!isBlocked(fresh.path, path) && statsOf(fresh.path, path)?.isDirectory() === false)
      rmSync(join(fresh.path, path));
  for (const path of changed) carry(path, work.path, fresh.path);
}
