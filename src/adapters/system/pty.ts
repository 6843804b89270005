import { chmodSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import type * as NodePty from 'node-pty';
import type { Pty, PtyLaunch, PtyProcess, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { signalGroup } from './signal.js';

const ANY_EXECUTE_BIT = 0o111;

/** node-pty starts programs on macOS through a helper, which its package ships without the execute bit. */
function repairSpawnHelper(packageFolder: string): void {
  const helper = join(packageFolder, 'prebuilds', `${process.platform}-${process.arch}`, 'spawn-helper');
  const stats = statSync(helper, { throwIfNoEntry: false });
  if (stats && (stats.mode & ANY_EXECUTE_BIT) === 0) chmodSync(helper, stats.mode | ANY_EXECUTE_BIT);
}

function load(from: string): Result<typeof NodePty> {
  const requireHere = createRequire(from);
  try {
    repairSpawnHelper(dirname(requireHere.resolve('node-pty/package.json')));
    return right(requireHere('node-pty') as typeof NodePty);
  } catch (error) {
    return fail(
      'unavailable',
      `A terminal harness needs the optional package node-pty, which did not load (${messageOf(error).split('\n')[0] ?? ''}). ` +
        'Install a C++ compiler, make and Python, and then install sonata again with --allow-scripts=better-sqlite3,node-pty.',
    );
  }
}

const signalName = (number: number | undefined): string | undefined =>
  Object.entries(constants.signals).find(([, value]) => value === number)?.[0];

function spawn(library: typeof NodePty, { command, args, cwd, env, columns, rows, onOutput }: PtyLaunch): PtyProcess {
  const child = library.spawn(command, [...args], {
    name: 'xterm-256color',
    cols: columns,
    rows,
    cwd,
    // node-pty would pass an unset variable as the word "undefined".
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
  });
  child.onData(onOutput);
  return {
    exited: new Promise((resolve) =>
      child.onExit(({ exitCode, signal }) => resolve({ code: exitCode, signal: signalName(signal) })),
    ),
    type: (keys) => child.write(keys),
    kill: (signal) => signalGroup(child, signal),
  };
}

/** `from` is the file beside whose packages node-pty is looked for. */
export const createPty = (from = import.meta.url): Pty => ({
  whyUnavailable() {
    const library = load(from);
    return Promise.resolve(isLeft(library) ? library.left.message : undefined);
  },
  start(launch) {
    const library = load(from);
    try {
      return Promise.resolve(isLeft(library) ? library : right(spawn(library.right, launch)));
    } catch (error) {
      return Promise.resolve(fail('unavailable', `${launch.command} did not start: ${messageOf(error)}`));
    }
  },
});
