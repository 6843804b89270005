import { existsSync, realpathSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { getOrElse, right } from 'fp-ts/lib/Either.js';
import { isWithin } from '../../domain/delegation/access.js';
import type { Replaced, Result, SavedTree, SavedTrees } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { runFile } from '../runs/folders.js';
import { git } from '../system/git.js';
import type { Paths } from '../system/paths.js';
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

async function save(state: string, directory: string, id: string, folder: string): Promise<SavedTree> {
  const found = await git(directory, 'rev-parse', '--show-toplevel', '--absolute-git-dir');
  if (found._tag === 'Left' || (await git(directory, 'check-ignore', '--quiet', '.'))._tag === 'Right')
    throw new Error(`${directory} is not in a git repository`);
  const [top = '', gitDirectory = ''] = found.right.split('\n');
  const run: Git = (...args) => git(top, `--git-dir=${gitDirectory}`, `--work-tree=${top}`, ...args);
  const leftAlone = new Set(await largeIgnored(top, run));
  const own = relative(top, realpathSync.native(state));
  const isLeftAlone = (path: string): boolean => {
    if (path === own || NEVER_SAVED.includes(basename(path))) return true;
    if (path !== '.' && existsSync(join(top, path, '.git'))) leftAlone.add(path);
    return leftAlone.has(path);
  };
  const isGitsOwn = (path: string): boolean => !GIT_STATE.test(path.split(sep, 1).join());

  const isCovered = (path: string): boolean => path === '.' || (!isLeftAlone(path) && isCovered(dirname(path)));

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

  async function release(): Promise<boolean> {
    await files.release();
    await gitFiles.release();
    if ((await readdir(folder)).length > 0) return true;
    await rm(folder, { recursive: true });
    return false;
  }

  return {
    folder,
    leftAlone: [...leftAlone],
    covers: (other) => isWithin(top, other) && isCovered(relative(top, other) || '.'),
    restore: () => restore().then(right, (error: unknown) => fail('unavailable', messageOf(error))),
    release,
  };
}

export const createSavedTrees = ({ state }: Pick<Paths, 'state'>): SavedTrees => ({
  save(directory, id, isWorktree = false) {
    // The user's checkout may have work that is nowhere else, so its copies are not for `gc` to delete.
    const folder = isWorktree ? runFile(state, id, 'tree') : join(state, 'kept', id);
    // A run's id is free again once `gc` has deleted the run.
    if (existsSync(folder)) return Promise.resolve(fail('conflict', `${folder} is taken. Start the run again`));
    return save(state, directory, id, folder).then(right, async (error: unknown) => {
      await rm(folder, { recursive: true, force: true });
      return fail('unavailable', messageOf(error));
    });
  },
});
