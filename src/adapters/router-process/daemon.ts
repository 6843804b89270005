import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { right } from 'fp-ts/lib/Either.js';
import type { Result, RunningRouter } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { readIfReadable, sizeOf } from '../system/read-file.js';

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

/** A router that can have no log still serves. */
function openLog(path: string): { readonly file: number; readonly start: number } | undefined {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (sizeOf(path) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    return { start: sizeOf(path), file: openSync(path, 'a', 0o600) };
  } catch {
    return undefined;
  }
}

export async function startDaemon({ bin, home, logPath, find, replacing }: Daemon): Promise<Result<RunningRouter>> {
  const log = openLog(logPath);
  const output = log?.file ?? 'ignore';
  // It serves every project, so it must not keep the folder of one in use.
  const child = spawn(process.execPath, [bin, 'serve', ...(replacing ? ['--replace'] : [])], {
    cwd: home,
    detached: true,
    stdio: ['ignore', output, output],
  });
  if (log) closeSync(log.file);
  child.unref();

  let deadline = performance.now() + START_WITHIN_MS;
  const giveUpSoon = (): void => void (deadline = Math.min(deadline, performance.now() + RIVAL_WITHIN_MS));
  child.once('exit', giveUpSoon).once('error', giveUpSoon);
  while (performance.now() < deadline) {
    await sleep(POLL_MS);
    const router = await find();
    if (router && router.pid !== replacing?.pid && router.fault !== 'frozen') return right(router);
  }
  const logged = Buffer.from((log && readIfReadable(logPath)) ?? '').subarray(log?.start);
  const said = logged
    .toString()
    .replaceAll(/^sonata: /gm, '')
    .trim();
  return fail('unavailable', `The router did not start. ${said || 'Run `sonata serve` to see why.'}`);
}
