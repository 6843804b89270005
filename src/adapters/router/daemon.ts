import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { right } from 'fp-ts/lib/Either.js';
import { fail } from '../../domain/problem.js';
import type { Result, RunningRouter } from '../../ports/index.js';
import { sizeOf } from '../system/read-file.js';

const START_WITHIN_MS = 20_000;
/** A router that lost the port to one started beside it has exited before the winner is on record. */
const RIVAL_WITHIN_MS = 1500;
const POLL_MS = 20;
const MAX_LOG_BYTES = 5 * 2 ** 20;

export interface Daemon {
  readonly bin: string;
  readonly home: string;
  readonly logPath: string;
  readonly find: () => Promise<RunningRouter | undefined>;
  readonly replacing?: RunningRouter;
}

export async function startDaemon({ bin, home, logPath, find, replacing }: Daemon): Promise<Result<RunningRouter>> {
  mkdirSync(dirname(logPath), { recursive: true, mode: 0o700 });
  if (sizeOf(logPath) > MAX_LOG_BYTES) renameSync(logPath, `${logPath}.1`);
  const logStart = sizeOf(logPath);
  const log = openSync(logPath, 'a', 0o600);
  // It serves every project, so it must not keep the folder of one in use.
  const child = spawn(process.execPath, [bin, 'serve', ...(replacing ? ['--replace'] : [])], {
    cwd: home,
    detached: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  child.unref();

  let deadline = Date.now() + START_WITHIN_MS;
  const giveUpSoon = (): void => void (deadline = Math.min(deadline, Date.now() + RIVAL_WITHIN_MS));
  child.once('exit', giveUpSoon).once('error', giveUpSoon);
  while (Date.now() < deadline) {
    await sleep(POLL_MS);
    const router = await find();
    if (router && router.pid !== replacing?.pid) return right(router);
  }
  const said = readFileSync(logPath)
    .subarray(logStart)
    .toString()
    .replaceAll(/^sonata: /gm, '')
    .trim();
  return fail('unavailable', `The router did not start. ${said || `See ${logPath}.`}`);
}
