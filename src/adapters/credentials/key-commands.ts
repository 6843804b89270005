// Runs `api_key_command`. What it prints, on either stream, may be a secret, and is in no message.
import { right } from 'fp-ts/lib/Either.js';
import { LONGEST_KEY } from '../../app/auth/parse-key.js';
import type { Credentials, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { signalGroup } from '../system/signal.js';

const LIMIT_MS = 30_000;
/** A helper that the program leaves running, such as gpg-agent, may hold its output open for good. */
const DRAIN_MS = 500;

const failed = (cause: string): Result<never> =>
  fail('bad-config', `api_key_command ${cause}. Run it in a terminal to see why, or correct it in the machine config`);

function keyIn(output: string): Result<string> {
  const key = output.trim();
  if (key === '') return failed('printed nothing');
  return /^[!-~]+$/.test(key) && !/^["{]/.test(key)
    ? right(key)
    : failed('must print the key alone, on one line, with no quotes, JSON or "Bearer"');
}

function run(
  [program = '', ...words]: readonly string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
  limitMs: number,
): Promise<Result<string>> {
  const { spawn } = process.getBuiltinModule('node:child_process');
  return new Promise((resolve) => {
    // In a group of its own it has no terminal to ask at, and its children can be ended with it.
    const child = spawn(program, words, { ...options, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
    let output = '';
    const finish = (result: Result<string>): void => {
      clearTimeout(timer);
      child.stdout.destroy();
      resolve(result);
    };
    const stop = (result: Result<string>): void => {
      signalGroup(child, 'SIGKILL');
      finish(result);
    };
    let timer = setTimeout(() => stop(fail('busy', `api_key_command gave no key in ${limitMs / 1000} s`)), limitMs);
    child.on('error', ({ code }: NodeJS.ErrnoException) =>
      finish(
        failed(code === 'ENOENT' ? 'starts with a word that is no program on the PATH' : `cannot start (${code})`),
      ),
    );
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      if ((output += text).length > LONGEST_KEY) stop(failed(`printed more than ${LONGEST_KEY} characters`));
    });
    child.once('exit', (status, signal) => {
      if (status !== 0) return finish(failed(signal ? `was ended by ${signal}` : `exited with status ${status}`));
      clearTimeout(timer);
      timer = setTimeout(() => finish(keyIn(output)), DRAIN_MS);
      child.once('close', () => finish(keyIn(output)));
    });
  });
}

/** A command runs in `home`, so that no project's files can stand in for its program or its settings. */
export function keyCommands(
  home: string,
  env: NodeJS.ProcessEnv,
  limitMs = LIMIT_MS,
): Required<Credentials>['keyFromCommand'] {
  const runs = new Map<string, { readonly result: Promise<Result<string>>; key?: string }>();
  return (command, refused) => {
    const id = JSON.stringify(command);
    const last = runs.get(id);
    if (last && (refused === undefined || last.key !== refused)) return last.result;
    const result = run(command, { cwd: home, env }, limitMs)
      .catch(() => failed('cannot start'))
      .then((key) => {
        if (key._tag === 'Right') runs.set(id, { result, key: key.right });
        else runs.delete(id);
        return key;
      });
    runs.set(id, { result });
    return result;
  };
}
