import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { constants } from 'node:os';
import { join } from 'node:path';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { ClaudeLauncher, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { errorCode } from '../system/read-file.js';
import { writePrivateFile } from '../system/write-file.js';
import { addEntries } from './settings-edits.js';
import { flagSettings } from './settings-text.js';

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** A shell reports death by a signal as this plus the signal's number. */
const SIGNALLED = 128;

async function runInForeground(args: readonly string[]): Promise<Result<number>> {
  const child = spawn('claude', args, { stdio: 'inherit' });
  const passOn = (signal: NodeJS.Signals): void => void child.kill(signal);
  for (const signal of PASSED_ON) process.on(signal, passOn);
  try {
    await once(child, 'exit');
    return right(child.signalCode ? SIGNALLED + constants.signals[child.signalCode] : (child.exitCode ?? 1));
  } catch (error) {
    return errorCode(error) === 'ENOENT'
      ? fail('not-found', '`claude` is not on the PATH. Install it with `npm install -g @anthropic-ai/claude-code`.')
      : fail('unavailable', `Cannot run \`claude\`: ${messageOf(error)}`);
  } finally {
    for (const signal of PASSED_ON) process.off(signal, passOn);
  }
}

export const createLauncher = ({ state }: Paths, _installation: Installation): ClaudeLauncher => ({
  async run({ args, settings = '{}', entries }) {
    const given = flagSettings(settings);
    if (isLeft(given)) return given;
    // Any user can read a command line, so the token travels in a private file.
    const file = join(state, 'launches', `${process.pid}.json`);
    await writePrivateFile(file, addEntries(given.right, entries).text);
    try {
      return await runInForeground(['--settings', file, ...args]);
    } finally {
      await rm(file, { force: true });
    }
  },
});
