import { execFile } from 'node:child_process';
import { right } from 'fp-ts/lib/Either.js';
import { withoutGitHook } from '../../app/dispatch/git-variables.js';
import type { Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { errorCode } from './read-file.js';

/** A model may have edited the repository's config or hooks, and must get no command run by that. */
const NO_PROGRAMS = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'commit.gpgSign=false', 'gc.auto=0'];
const TIMEOUT_MS = 5 * 60_000;

export interface GitCall {
  readonly cwd: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
}

export const git = (cwd: string, ...args: string[]): Promise<Result<string>> => gitWith({ cwd }, ...args);

export function gitWith(call: GitCall, ...args: string[]): Promise<Result<string>> {
  const { cwd, input } = call;
  const env = { ...withoutGitHook(call.env ?? process.env), GIT_OPTIONAL_LOCKS: '0' };
  const words = [...NO_PROGRAMS.flatMap((setting) => ['-c', setting]), '-C', cwd, ...args];
  return new Promise((resolve) => {
    execFile('git', words, { env, maxBuffer: Infinity, timeout: TIMEOUT_MS }, (error, stdout, stderr) => {
      const cause = errorCode(error ?? undefined) === 'ENOENT' ? 'git is not installed' : stderr.trim();
      resolve(error ? fail('unavailable', cause || 'git failed') : right(stdout.replace(/\n$/, '')));
    })
      .stdin?.on('error', () => undefined)
      .end(input);
  });
}
