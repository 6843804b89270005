import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import { fail } from '../../domain/problem.js';
import type { Result } from '../../ports/index.js';
import { readIfPresent } from '../system/read-file.js';
import { checkoutsOf } from './locations.js';

function git(cwd: string, ...args: string[]): SpawnSyncReturns<string> {
  // A git hook that runs sonata passes on variables that name its own repository.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  return spawnSync('git', args, { cwd, env, encoding: 'utf8' });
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

/** Makes sure that git will not pick up `file`, a real path. Returns the exclude file, if that had to be edited. */
export function keepFromGit(file: string, home: string): Result<string | undefined> {
  const [folder, name] = [dirname(file), basename(file)];
  const tracked = refusal(file, 'git tracks it', 'Untrack it with `git rm --cached`, route at the other scope');
  if (isInBareDotfiles(file, home)) return tracked;
  const [top] = checkoutsOf(folder);
  if (top === undefined) return right(undefined);

  const listed = git(folder, 'ls-files', '--', name);
  if (listed.status !== 0) {
    const [answer] = (listed.error?.message ?? listed.stderr).split('\n');
    return refusal(file, `git cannot say whether it tracks it (${answer ?? ''})`, 'Make `git status` work there');
  }
  if (listed.stdout) return tracked;
  const isIgnored = (): boolean => git(folder, 'check-ignore', '--quiet', '--', name).status === 0;
  if (isIgnored()) return right(undefined);

  // Unlike .gitignore, this file is not shared, so the user has nothing to commit.
  const exclude = resolve(folder, git(folder, 'rev-parse', '--git-path', 'info/exclude').stdout.trimEnd());
  const rule = `/${relative(top, file).replace(/[\\*?[]/g, '\\$&')}\n`;
  const rules = readIfPresent(exclude) ?? '';
  mkdirSync(dirname(exclude), { recursive: true });
  if (!rules.includes(rule)) appendFileSync(exclude, /[^\n]$/.test(rules) ? `\n${rule}` : rule);
  return isIgnored() ? right(exclude) : refusal(file, 'a "!" rule in .gitignore includes it', 'Remove that rule');
}
