// Keeps the router up for a session. Modules are loaded on use, and not by `import()`, which starts the ESM loader.

import manifest from '../../../package.json' with { type: 'json' };
import { isOlder } from '../../domain/version.js';
import { routerRecordPath, type Paths } from '../system/paths.js';
import { readIfPresent } from '../system/read-file.js';

const START_TIMEOUT_MS = 30_000;
const WATCH_INTERVAL_MS = 1000;
const AFTER_FAILED_START_MS = 30_000;

function isListening(port: number): Promise<boolean> {
  const { connect } = process.getBuiltinModule('node:net');
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}

function isOutdated(paths: Paths): boolean {
  const running = /"version": "(.*)"/.exec(readIfPresent(routerRecordPath(paths)) ?? '')?.[1];
  return running !== undefined && isOlder(running, manifest.version);
}

/** Starts the router if it is down, or replaces that of an older release. Resolves to a message for the user when that fails. */
export async function ensureRouter(paths: Paths, port: number, bin: string): Promise<string | undefined> {
  if ((await isListening(port)) && !isOutdated(paths)) return undefined;
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { status, stderr, error } = spawnSync(process.execPath, [bin, 'serve', '--daemon'], {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    timeout: START_TIMEOUT_MS,
  });
  if (await isListening(port)) return undefined;
  if (status === 0) return `sonata's router no longer uses port ${port}. Run \`sonata sync\` to update the settings.`;
  const cause = error?.message ?? stderr.trim().replace(/^sonata: /, '');
  return `sonata's router did not start, so requests will fail. ${cause}\nTo work without it, run \`sonata route off\` (or with --global) and restart Claude Code.`;
}

const wasStopped = (paths: Paths): boolean => readIfPresent(routerRecordPath(paths))?.trim() === 'null';

/** No hook fires while Claude Code retries a request, so this runs beside the session and restarts a dead router. */
export async function watchRouter(paths: Paths, port: number, bin: string): Promise<void> {
  const { setTimeout: sleep } = process.getBuiltinModule('node:timers/promises');
  const session = process.ppid;
  let wasDown = false;
  while (process.ppid === session) {
    const isDown = !(await isListening(port)) && !wasStopped(paths);
    // The port is also closed for a moment during a start or a restart.
    const failure = isDown && wasDown ? await ensureRouter(paths, port, bin) : undefined;
    wasDown = isDown;
    await sleep(failure ? AFTER_FAILED_START_MS : WATCH_INTERVAL_MS);
  }
}
