import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import writeFileAtomic from 'write-file-atomic';
import { withoutGitHook } from '../../app/dispatch/git-variables.js';
import type { Exclusion, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { readIfPresent } from '../system/read-file.js';
import { checkoutsOf } from './locations.js';

function git(cwd: string, ...args: string[]): SpawnSyncReturns<string> {
  return spawnSync('git', args, { cwd, env: withoutGitHook(process.env), encoding: 'utf8' });
}

/** Dotfiles are often kept in a bare repository whose work tree is the home folder, which git cannot find by itself. */
const isInBareDotfiles = (file: string, home: string): boolean =>
  [...readdirSync(home), '.local/share/yadm/repo.git']
    .map((name) => join(home, name))
    .filter((folder) => existsSync(join(folder, 'HEAD')) && existsSync(join(folder, 'index')))
    .some((folder) => git(home, `--git-dir=${folder}`, `--work-tree=${home}`, 'ls-files', '--', file).stdout);

const refusal = (file: string, cause: string, fix: string): Result<never> =>
  fail(
    'conflict',
    `The router's token cannot go into ${file}: ${cause}. ${fix}, or start sessions with \`sonata code\`, ` +
      'which writes no settings.',
  );

export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

const isIgnored = (file: string): boolean =>
  git(nearestExisting(dirname(file)), 'check-ignore', '--quiet', '--', file).status === 0;

const included = (file: string, where: string): Result<never> =>
  refusal(file, `a "!" rule in ${where} includes it`, 'Remove that rule');

/** As `check-ignore --verbose` names a "!" rule in one of the checkout's own files, which beat its exclude file. */
const INCLUDING_RULE = /^(?!\/)((?:[^\t]*\/)?\.gitignore):\d+:!/;

const excludeFileIn = (folder: string): string =>
  resolve(folder, git(folder, 'rev-parse', '--git-path', 'info/exclude').stdout.trimEnd());

/** Stands above a rule, to tell it from one of the user's. */
const MARK = "# sonata keeps its router's token in this file:\n";

function ruleFor(file: string): string {
  const [top = ''] = checkoutsOf(dirname(file));
  return `/${relative(top, file).replace(/[\\*?[]/g, '\\$&')}\n`;
}

/** The exclude file that must name `file`, a real path, to keep it from git, if one must. It writes nothing. */
export function excludeFileFor(file: string, home: string): Result<string | undefined> {
  const folder = nearestExisting(dirname(file));
  const tracked = refusal(file, 'git tracks it', 'Untrack it with `git rm --cached`, route at the other scope');
  if (isInBareDotfiles(file, home)) return tracked;
  if (checkoutsOf(folder).length === 0) return right(undefined);

  const listed = git(folder, 'ls-files', '--', file);
  if (listed.status !== 0) {
    const [answer] = (listed.error?.message ?? listed.stderr).split('\n');
    return refusal(file, `git cannot say whether it tracks it (${answer ?? ''})`, 'Make `git status` work there');
  }
  if (listed.stdout) return tracked;
  if (isIgnored(file)) return right(undefined);
  const includer = INCLUDING_RULE.exec(git(folder, 'check-ignore', '--verbose', '--', file).stdout)?.[1];
  if (includer) return included(file, includer);
  // Unlike .gitignore, this file is not shared, so the user has nothing to commit.
  return right(excludeFileIn(folder));
}

/** Makes sure that git will not pick up `file`, a real path. Returns the exclude file, if that had to be edited. */
export function keepFromGit(file: string, home: string): Result<string | undefined> {
  const needed = excludeFileFor(file, home);
  if (isLeft(needed) || needed.right === undefined) return needed;
  const exclude = needed.right;
  const rule = ruleFor(file);
  const rules = readIfPresent(exclude) ?? '';
  mkdirSync(dirname(exclude), { recursive: true });
  if (!rules.includes(rule)) appendFileSync(exclude, (/[^\n]$/.test(rules) ? '\n' : '') + MARK + rule);
  return isIgnored(file) ? needed : included(file, exclude);
}

/** The exclude file that has a rule for `file`, a real path. */
export function exclusionOf(file: string): Exclusion | undefined {
  const folder = nearestExisting(dirname(file));
  if (checkoutsOf(folder).length === 0) return undefined;
  const exclude = excludeFileIn(folder);
  const rules = statSync(exclude, { throwIfNoEntry: false })?.isFile() ? readFileSync(exclude, 'utf8') : '';
  return rules.includes(ruleFor(file)) ? { file: exclude, isSonatas: rules.includes(MARK + ruleFor(file)) } : undefined;
}

export async function removeExclusion(file: string): Promise<void> {
  const exclusion = exclusionOf(file);
  if (!exclusion?.isSonatas) return;
  // The user's own rules may be in any encoding.
  const ours = Buffer.from(MARK + ruleFor(file)).toString('latin1');
  await writeFileAtomic(exclusion.file, readFileSync(exclusion.file, 'latin1').replace(ours, ''), 'latin1');
}
