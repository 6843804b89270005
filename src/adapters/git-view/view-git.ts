// Runs git so that it only reads. A config can name programs in many ways, and each release of git adds some. So git
// gets a scratch folder in place of `.git`, with links to the data, a copy of the index and a few harmless settings.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { withoutGitHook } from '../../app/dispatch/git-variables.js';
import type { Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { checkoutsOf } from '../claude-code/locations.js';
import { errorCode } from '../system/read-file.js';
import { GIT_COMMANDS, gitRefusal } from './git-words.js';

const TIMEOUT_MS = 20_000;
const MOST_BYTES = 8 * 2 ** 20;
const MOST_NEW_FILES = 1000;

const DATA = ['objects', 'refs', 'packed-refs', 'reftable', 'logs', 'shallow', 'info'];
const HARMLESS_SETTING =
  /^(core|extensions|status|branch|remote)\.(?:([^\n]+)\.)?(repositoryformatversion|objectformat|refstorage|filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|excludesfile|showuntrackedfiles|remote|merge|fetch)(?:\n(.*))?$/;

type Git = (words: readonly string[], variables?: NodeJS.ProcessEnv, input?: string) => string;

const gitIn =
  (cwd: string, env: NodeJS.ProcessEnv): Git =>
  (words, variables, input) => {
    const { spawnSync } = process.getBuiltinModule('node:child_process');
    const limits = { timeout: TIMEOUT_MS, maxBuffer: MOST_BYTES };
    const options = { cwd, env: { ...env, ...variables }, input, encoding: 'utf8', ...limits } as const;
    const { stdout, stderr, status, error } = spawnSync('git', words, options);
    if (errorCode(error) === 'ENOBUFS') return `${stdout}\n(Cut off here. Name fewer paths or commits.)\n`;
    if (errorCode(error) === 'ETIMEDOUT') throw new Error('git took too long. Name fewer paths or commits.');
    if (error) throw new Error(`Cannot run git: ${error.message}`);
    if (status !== 0) throw new Error(stderr.trim().slice(0, 2000) || 'git failed.');
    return stdout;
  };

function harmlessConfig(git: Git): string {
  const ignored = join(process.env.XDG_CONFIG_HOME || '~/.config', 'git', 'ignore');
  const settings = [`core.excludesfile\n${ignored}`, ...git(['config', '--list', '--null']).split('\0')];
  const lines = settings.flatMap((setting) => {
    const [, section, name, key, value = 'true'] = HARMLESS_SETTING.exec(setting) ?? [];
    const written = JSON.stringify(value.replace(/^~(?=\/)/, homedir));
    return section && key ? `[${section}${name ? ` ${JSON.stringify(name)}` : ''}]\n${key} = ${written}\n` : [];
  });
  // A split index would have its other half written into the repository.
  return `[core]\nquotepath = false\nsplitindex = false\n${lines.join('')}`;
}

function harmlessGit(directory: string, top: string, scratch: string): Git {
  const git = gitIn(directory, withoutGitHook(process.env));
  const [own = '', common = ''] = git(['rev-parse', '--git-dir', '--git-common-dir'])
    .split('\n')
    .map((path) => resolve(directory, path));
  for (const name of readdirSync(common)) if (DATA.includes(name)) symlinkSync(join(common, name), join(scratch, name));
  // By the index's own time, git knows which files may have changed within the same instant.
  if (existsSync(join(own, 'index')))
    cpSync(join(own, 'index'), join(scratch, 'index'), { preserveTimestamps: true, dereference: true });
  writeFileSync(join(scratch, 'config'), harmlessConfig(git));
  mkdirSync(join(scratch, 'new'));
  return gitIn(directory, {
    PATH: process.env.PATH,
    HOME: scratch,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_DIR: own,
    GIT_COMMON_DIR: scratch,
    GIT_WORK_TREE: top,
    GIT_INDEX_FILE: join(scratch, 'index'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(scratch, 'new')),
  });
}

/** Enters untracked files in the copy of the index, so that a diff shows them. Gives a note if some are left out. */
function addNewFiles(git: Git, scratch: string): string {
  const listed = git(['ls-files', '--others', '--exclude-standard', '-z']).split('\0').slice(0, -1);
  // A folder here is a repository of its own.
  const files = listed.filter((path) => !path.endsWith('/'));
  if (files.length === 0) return '';
  // A sparse index is spelt out now, since `add` is kept from the objects that this takes.
  git(['update-index', '--force-write-index']);
  git(
    ['--literal-pathspecs', 'add', '--intent-to-add', '--pathspec-from-file=-', '--pathspec-file-nul'],
    { GIT_OBJECT_DIRECTORY: join(scratch, 'new') },
    files.slice(0, MOST_NEW_FILES).join('\0'),
  );
  const left = files.length - MOST_NEW_FILES;
  return left > 0 ? `(${left} untracked files are left out. git status names them.)\n` : '';
}

/** `--follow` takes a single path and so no exclusion. These words name every path that the file has had instead. */
function withoutFollow(git: Git, words: readonly string[]): string[] {
  const at = words.findLastIndex((word) => !word.startsWith('-'));
  const range = words.filter((word) => !word.startsWith('-') || word === '--' || word === '--all');
  const names = new Set(git(['log', '--follow', '--format=', '--name-only', '-z', ...range]).split('\0'));
  const paths = [...names].filter(Boolean).map((name) => `:(top,literal)${name}`);
  const others = words.filter((word, index) => index !== at && word !== '--' && word !== '--follow');
  return [...others, '--', ...words.slice(at, at + 1), ...paths];
}

/** Gives globs, from the top of a checkout, for the files whose text must not be shown. */
export type Hidden = (top: string) => readonly string[];

function view(directory: string, words: readonly string[], hiddenIn: Hidden): string {
  const [top] = checkoutsOf(directory);
  if (top === undefined) throw new Error(`${directory} is not in a git repository.`);
  const refusal = gitRefusal(words, directory, top);
  if (refusal) throw new Error(refusal);
  const [command = '', ...rest] = words;
  // A path would also take commits out of a plain log, which shows no file's text.
  const showsText =
    command === 'log' ? rest.some((word) => /^(-[pUSG]|--(patch|unified|word-diff))/.test(word)) : command !== 'status';
  const hidden = showsText ? hiddenIn(top).flatMap((glob) => [glob, `${glob}/**`]) : [];
  if (hidden.length > 0 && rest.some((word) => !word.startsWith('-') && word.includes(':')))
    throw new Error(
      'Permission rules hide some files here, so no word may hold a colon. Use git diff <commit> -- <path>.',
    );

  const scratch = mkdtempSync(join(tmpdir(), 'sonata-git-'));
  try {
    const git = harmlessGit(directory, top, scratch);
    const note = command === 'diff' ? addNewFiles(git, scratch) : '';
    const excluded = hidden.map((glob) => `:(top,exclude,glob,icase)${glob}`);
    const asked = hidden.length > 0 && rest.includes('--follow') ? withoutFollow(git, rest) : rest;
    return note + git([command, ...(GIT_COMMANDS.get(command) ?? []), ...asked, ...excluded]);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** What `git <words>` prints in `directory`. A diff of the working tree includes the untracked files under it. */
export function viewGit(directory: string, words: readonly string[], hiddenIn: Hidden = () => []): Result<string> {
  try {
    return { _tag: 'Right', right: view(realpathSync.native(directory), words, hiddenIn) };
  } catch (error) {
    return fail('bad-input', messageOf(error));
  }
}
