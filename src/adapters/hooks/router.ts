// Keeps the router up for a session. Modules are loaded on use, and not by `import()`, which starts the ESM loader.

import * as t from 'io-ts';
import manifest from '../../../package.json' with { type: 'json' };
import type { RunningRouter } from '../../ports/index.js';
import { challenge } from '../router-process/proof.js';
import { parseJson } from '../system/outside-data.js';
import { routerRecordPath, type Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';
import { takeTheWatch } from './watchers.js';

/** A slower listener is left to `sonata serve`, which waits longer. */
const ANSWER_WITHIN_MS = 1000;
/** Claude Code sends the prompt when a hook times out, so this must be the shorter. */
const START_TIMEOUT_MS = 25_000;
const WATCH_INTERVAL_MS = 1000;
/** Between prompts, a router is given time to come out of a busy spell. */
const WATCH_PATIENCE_MS = 5000;
const AFTER_FAILED_START_MS = 30_000;

/** The router on `port`, if it proves itself and is of this release. */
export async function servingRouter(paths: Paths, port: number): Promise<RunningRouter | undefined> {
  const answer = await challenge(paths, port, ANSWER_WITHIN_MS);
  return answer.outcome === 'proved' && answer.router.version === manifest.version ? answer.router : undefined;
}

const Started = t.type({ port: t.number });

/** `sonata serve` judges another release or a listener that gave no proof, and mends what can be mended. */
function start(port: number, bin: string): string | undefined {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { stdout, stderr, error } = spawnSync(process.execPath, [bin, 'serve', '--daemon', '--json'], {
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    timeout: START_TIMEOUT_MS,
  });
  const router = error ? undefined : parseJson(stdout);
  if (Started.is(router))
    return router.port === port
      ? undefined
      : `sonata's router is on port ${router.port}, and this session's settings say ${port}. Run \`sonata restart\`, then \`sonata sync\`.`;
  const cause = error?.message ?? stderr.trim().replace(/^sonata: /, '');
  return `This session cannot reach sonata's router. ${cause}\nTo work without it, run \`sonata route off\` (or with --global) and restart Claude Code.`;
}

/** Sees to it that this user's router is what listens on `port`. Resolves to a message for the user when it is not. */
export const ensureRouter = async (paths: Paths, port: number, bin: string): Promise<string | undefined> =>
  (await servingRouter(paths, port)) ? undefined : start(port, bin);

const wasStopped = (paths: Paths): boolean => readIfReadable(routerRecordPath(paths))?.trim() === 'null';

/** No hook fires while Claude Code retries or awaits a request, so this replaces a dead or frozen router beside it. */
export async function watchRouter(paths: Paths, port: number, bin: string): Promise<void> {
  const { setTimeout: sleep } = process.getBuiltinModule('node:timers/promises');
  const session = process.ppid;
  const isReplaced = takeTheWatch(paths, session, port);
  let wasDown = false;
  while (process.ppid === session && !isReplaced()) {
    const { outcome } = await challenge(paths, port, WATCH_PATIENCE_MS);
    const isDown = (outcome === 'closed' || outcome === 'silent') && !wasStopped(paths);
    // The port is also closed for a moment during a start or a restart.
    const failure = isDown && wasDown ? start(port, bin) : undefined;
    wasDown = isDown;
    await sleep(failure ? AFTER_FAILED_START_MS : WATCH_INTERVAL_MS);
  }
}
