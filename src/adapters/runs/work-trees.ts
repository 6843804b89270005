import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { exists, map, right } from 'fp-ts/lib/Either.js';
import { note } from '../../app/dispatch/report.js';
import { abridged, listed } from '../../app/dispatch/text.js';
import { isWithin } from '../../domain/delegation/access.js';
import type { Result, Worktree, WorkTrees } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { unreadableFiles } from '../claude-code/unreadable-files.js';
import { readSmallFile } from '../config/small-file.js';
import { viewGit } from '../git-view/view-git.js';
import { git, gitWith } from '../system/git.js';
import type { Paths } from '../system/paths.js';
import { withLock } from '../system/write-file.js';
import { configCopies } from './config-copies.js';
import { snapshotOf } from './snapshot.js';

const INSTRUCTION_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'];
/** Some harnesses keep these from a read-only run. */
const SECRET_FILES = ['**/*.env', '**/*.env.*'];
const DIFFSTAT = ['--stat=100', '--stat-count=30', '--no-color', '--no-textconv'];
const FALLBACK_AUTHOR = ['-c', 'user.name=sonata', '-c', 'user.email=sonata@localhost'];

function instructionsIn(root: string, name: string): string[] {
  try {
    const path = realpathSync.native(join(root, name));
    // A stranger's link must not put one of the user's other files into a prompt.
    const isOwn = isWithin(realpathSync.native(root), path) && /\.md$/i.test(path);
    return isOwn ? [new TextDecoder().decode(readSmallFile(path))] : [];
  } catch {
    return [];
  }
}

const gitIn = ({ path, gitDirectory }: Worktree, ...args: string[]): Promise<Result<string>> =>
  git(path, `--git-dir=${gitDirectory}`, `--work-tree=${path}`, ...args);

/** The model may have left its branch, and no commit on either side may be lost. Gives lines for the report. */
async function keepOnBranch(worktree: Worktree): Promise<Result<string[]>> {
  const { branch } = worktree;
  const tip = `refs/heads/${branch}`;
  const succeeds = async (...args: string[]): Promise<boolean> => (await gitIn(worktree, ...args))._tag === 'Right';
  if (await succeeds('merge-base', '--is-ancestor', 'HEAD', tip)) return right([]);
  const isDiverged =
    (await succeeds('rev-parse', '--verify', tip)) && !(await succeeds('merge-base', '--is-ancestor', tip, 'HEAD'));
  const moved = await gitIn(worktree, 'update-ref', isDiverged ? `${tip}-aside` : tip, 'HEAD');
  return map(() => (isDiverged ? [note(`it left that branch, and its other work is on ${branch}-aside`)] : []))(moved);
}

const namesIn = (output: Result<string>): string[] =>
  output._tag === 'Right' ? output.right.split('\0').filter(Boolean) : [];

/** A merge overwrites an ignored file without a word, and git has no copy of it. Gives lines for the report. */
async function unstageIgnored(worktree: Worktree, directory: string): Promise<Result<string[]>> {
  const top = await git(directory, 'rev-parse', '--show-toplevel');
  if (top._tag === 'Left') return right([]);
  const onlyNew = ['--name-only', '--no-renames', '--diff-filter=A', '-z'];
  const added = namesIn(await gitIn(worktree, 'diff', '--cached', ...onlyNew, worktree.base));
  const input = added.filter((name) => existsSync(join(top.right, name))).join('\0');
  const ignored = input ? namesIn(await gitWith({ cwd: top.right, input }, 'check-ignore', '--stdin', '-z')) : [];
  if (ignored.length === 0) return right([]);
  const unstaged = await gitIn(worktree, 'update-index', '--force-remove', '--', ...ignored);
  const cause = `left off the branch, since a merge would overwrite your ignored files: ${listed(abridged(ignored))}`;
  return map(() => [note(cause)])(unstaged);
}

async function commit(worktree: Worktree, message: string, directory?: string): Promise<Result<string>> {
  const added = await gitIn(worktree, 'add', '--all');
  if (added._tag === 'Left') return added;
  const leftOff = directory === undefined ? right([]) : await unstageIgnored(worktree, directory);
  if (leftOff._tag === 'Left') return leftOff;
  if ((await gitIn(worktree, 'diff', '--cached', '--quiet'))._tag === 'Left') {
    const hasAuthor = (await gitIn(worktree, 'var', 'GIT_COMMITTER_IDENT'))._tag === 'Right';
    const committed = await gitIn(worktree, ...(hasAuthor ? [] : FALLBACK_AUTHOR), 'commit', '--message', message);
    if (committed._tag === 'Left') return committed;
  }
  const kept = await keepOnBranch(worktree);
  if (kept._tag === 'Left') return kept;
  const range = [worktree.base, `refs/heads/${worktree.branch}`];
  const diffstat = await gitIn(worktree, 'diff', ...DIFFSTAT, ...range);
  return map((text: string) => [text, ...kept.right, ...leftOff.right].filter(Boolean).join('\n'))(diffstat);
}

export function createWorkTrees(paths: Paths): WorkTrees {
  const home = join(paths.state, 'worktrees');
  // git fails to read a worktree that another git is halfway through adding or removing.
  const alone = <A>(work: () => Promise<A>): Promise<A> => withLock(home, work);

  async function add(directory: string, id: string): Promise<Result<Worktree>> {
    const found = await git(directory, 'rev-parse', 'HEAD^{commit}', '--show-prefix');
    if (found._tag === 'Left')
      return fail(
        'bad-input',
        `--worktree needs a git repository with a commit. ${found.left.message.split('\n', 1).join()}`,
      );
    const [base = '', prefix = ''] = found.right.split('\n');
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const [path, branch] = [join(realpathSync.native(home), id), `sonata/${id}`];
    const added = await alone(() => git(directory, 'worktree', 'add', '--no-checkout', '-b', branch, path, base));
    const filled = added._tag === 'Left' ? added : await git(path, 'reset', '--hard', '--quiet');
    const gitDirectory = filled._tag === 'Left' ? filled : await git(path, 'rev-parse', '--absolute-git-dir');
    if (gitDirectory._tag === 'Left') return fail('unavailable', `Cannot add a worktree: ${gitDirectory.left.message}`);
    mkdirSync(resolve(path, prefix), { recursive: true });
    const leavesOutChanges = exists(Boolean)(await git(directory, 'status', '--porcelain', '--ignore-submodules'));
    return right({
      path,
      directory: resolve(path, prefix),
      branch,
      base,
      gitDirectory: gitDirectory.right,
      leavesOutChanges,
    });
  }

  async function remove({ path, gitDirectory, branch, base }: Worktree): Promise<boolean> {
    if (!existsSync(path)) return false;
    const repository = `--git-dir=${dirname(dirname(gitDirectory))}`;
    const removed = await alone(() => git(home, repository, 'worktree', 'remove', path));
    if (removed._tag === 'Left') return false;
    await git(home, repository, 'update-ref', '-d', `refs/heads/${branch}`, base);
    return true;
  }

  return {
    readGit(directory, words) {
      const output = viewGit(directory, words, (top) => [
        ...SECRET_FILES,
        ...unreadableFiles(directory, paths.home, top),
      ]);
      return Promise.resolve(output._tag === 'Right' ? output.right : undefined);
    },
    instructions: (root) => Promise.resolve(INSTRUCTION_FILES.flatMap((name) => instructionsIn(root, name))[0]),
    snapshot: snapshotOf,
    ...configCopies(paths),
    add,
    commit,
    remove,
  };
}
