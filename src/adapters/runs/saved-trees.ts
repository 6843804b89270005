import { existsSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import { getOrElse, right } from 'fp-ts/lib/Either.js';
import type { Replaced, Result, SavedTree, SavedTrees } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import type { Paths } from '../system/paths.js';
import { runFile } from './folders.js';
import { git } from './git.js';
import { entriesOf, SavedFiles } from './saved-files.js';

const MOST = { files: 200_000, bytes: 2e9 };
const MOST_IGNORED = { files: 2000, bytes: 1e8 };
const NEVER_SAVED = ['.git', '.sonata', 'node_modules'];
/** In git's own folder: the index, and a merge, rebase or the like that is under way. */
const GIT_STATE = /^(\.$|index$|MERGE_|(CHERRY_PICK|REVERT|REBASE)_HEAD$|rebase-|sequencer)/;

type Git = (...args: string[]) => Promise<Result<string>>;

const orEmpty = getOrElse(() => '');

function must(result: Result<string>): string {
  if (result._tag === 'Left') throw new Error(result.left.message);
  return result.right;
}

const commitOf = async (run: Git, ref: string): Promise<string> =>
  orEmpty(await run('rev-parse', '--verify', '--quiet', ref));

/** Each as its commit, a space and its message. Newest first. */
const stashesOf = async (run: Git): Promise<string[]> =>
  must(await run('stash', 'list', '--format=%H %gs'))
    .split('\n')
    .filter(Boolean);

/** Gives what puts the branch and the stashes back, once later commits are on branches that begin with `name`. */
async function saveRefs(run: Git): Promise<(name: string) => Promise<string[]>> {
  const branch = orEmpty(await run('symbolic-ref', '--quiet', 'HEAD'));
  const [commit, stashes] = [await commitOf(run, 'HEAD'), await stashesOf(run)];
  return async (name) => {
    const tips = new Set([await commitOf(run, 'HEAD'), await commitOf(run, branch || 'HEAD')]);
    const kept: string[] = [];
    for (const tip of [...tips].filter((each) => each && each !== commit)) {
      const keeper = kept.length === 0 ? name : `${name}-aside`;
      must(await run('branch', keeper, tip));
      kept.push(keeper);
    }
    if (commit) must(await run('update-ref', '--no-deref', '-m', 'sonata: put back', branch || 'HEAD', commit));
    else must(await run('update-ref', '-d', branch));
    if (branch) must(await run('symbolic-ref', 'HEAD', branch));
    const present = await stashesOf(run);
    for (const stash of stashes.filter((each) => !present.includes(each)).reverse()) {
      const [hash = '', ...message] = stash.split(' ');
      must(await run('stash', 'store', '--message', message.join(' '), hash));
    }
    return kept;
  };
}

async function largeIgnored(top: string, run: Git): Promise<string[]> {
  const listed = must(await run('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'));
  const large: string[] = [];
  for (const path of listed.split('\0').map((name) => name.replace(/\/$/, '')))
    if (path && !NEVER_SAVED.includes(basename(path)))
      if (!(await entriesOf(top, path, MOST_IGNORED).catch(() => undefined))) large.push(path);
  return large;
}

async function save(state: string, directory: string, id: string): Promise<SavedTree> {
  const found = await git(directory, 'rev-parse', '--show-toplevel', '--absolute-git-dir');
  if (found._tag === 'Left' || (await git(directory, 'check-ignore', '--quiet', '.'))._tag === 'Right')
    throw new Error(`${directory} is not in a git repository`);
  const [top = '', gitDirectory = ''] = found.right.split('\n');
  const run: Git = (...args) => git(top, `--git-dir=${gitDirectory}`, `--work-tree=${top}`, ...args);
  const leftAlone = new Set(await largeIgnored(top, run));
  const own = relative(top, realpathSync(state));
  const isLeftAlone = (path: string): boolean => {
    if (path === own || NEVER_SAVED.includes(basename(path))) return true;
    if (path !== '.' && existsSync(join(top, path, '.git'))) leftAlone.add(path);
    return leftAlone.has(path);
  };
  const isGitsOwn = (path: string): boolean => !GIT_STATE.test(path.split(sep, 1).join());

  const folder = runFile(state, id, 'tree');
  async function copied(from: string, to: string, isSkipped: (path: string) => boolean): Promise<SavedFiles> {
    const entries = await entriesOf(from, '.', MOST, isSkipped);
    if (!entries) throw new Error(`${from} holds over 200,000 files or 2 GB`);
    const files = new SavedFiles(from, join(folder, to), entries, isSkipped);
    await files.save();
    return files;
  }
  const files = await copied(top, 'before', isLeftAlone);
  const gitFiles = await copied(gitDirectory, 'before.git', isGitsOwn);
  const restoreRefs = await saveRefs(run);
  let restores = 0;

  async function restore(): Promise<Replaced> {
    if (existsSync(join(gitDirectory, 'index.lock'))) throw new Error('another git is at work in it');
    const name = `try-${++restores}`;
    const aside = join(folder, name);
    const branches = await restoreRefs(`sonata/${id}-${name}`);
    const paths = await files.restore(aside);
    await gitFiles.restore(`${aside}.git`);
    return { paths, folder: aside, branches };
  }

  return {
    folder,
    leftAlone: [...leftAlone],
    restore: () => restore().then(right, (error: unknown) => fail('unavailable', messageOf(error))),
    release: () => files.release(),
  };
}

export const createSavedTrees = ({ state }: Pick<Paths, 'state'>): SavedTrees => ({
  save: (directory, id) =>
    save(state, directory, id).then(right, async (error: unknown) => {
      await rm(runFile(state, id, 'tree'), { recursive: true, force: true });
      return fail('unavailable', messageOf(error));
    }),
});
