import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { right } from 'fp-ts/lib/Either.js';
import { markOf } from '../../domain/dispatch/environment.js';
import { fail, messageOf } from '../../domain/problem.js';
import type { Supervisors } from '../../ports/index.js';
import { recordedRouter } from '../router/find.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { readIfPresent } from '../system/read-file.js';
import { writePrivateFile } from '../system/write-file.js';
import { runFile, TASK } from './folders.js';
import { liveProcesses } from './process-table.js';

const PID = 'supervisor.pid';
/** A run has no supervisor on record for a moment after it is made. */
const START_WITHIN_MS = 30_000;
const [TERM_FOR_MS, KILL_FOR_MS, POLL_MS] = [1500, 5000, 40];

/** A go-between that exits at once, since a caller's time limit may kill a command together with all its children. */
const DETACH = `
const [node, logFile, ...args] = process.argv;
const log = fs.openSync(logFile, 'a', 0o600);
const child = child_process.spawn(node, args, { detached: true, stdio: ['ignore', log, log] });
child.unref();
process.stdout.write(String(child.pid));`;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just exited.
  }
}

export function createSupervisors(paths: Paths, { bin }: Pick<Installation, 'bin'>): Supervisors {
  const { state, home } = paths;

  /** Its id may have gone to another process since. One that is still starting shows no words yet. */
  function pidOf(id: string): number | undefined {
    const recorded = readIfPresent(runFile(state, id, PID));
    const [found] = recorded === undefined ? [] : liveProcesses(Number(recorded));
    return found && (found.words.includes(id) || (found.words.length === 0 && isNew(id))) ? found.pid : undefined;
  }

  const isNew = (id: string): boolean => statSync(runFile(state, id, TASK)).mtimeMs > Date.now() - START_WITHIN_MS;

  /** Those with the mark, those found before, and all below either. */
  function processesOf(id: string, known: ReadonlySet<number>): Set<number> {
    // A command of the run may have started the machine's router, which serves others too.
    const spared = [process.pid, recordedRouter(paths)?.pid];
    const all = liveProcesses().filter(({ pid }) => !spared.includes(pid));
    const mark = `${markOf(id)}=1`;
    const found = new Set(all.filter(({ pid, words }) => known.has(pid) || words.includes(mark)).map(({ pid }) => pid));
    for (const pid of found) for (const each of all) if (each.parent === pid) found.add(each.pid);
    return found;
  }

  return {
    async start(id) {
      try {
        const args = ['-e', DETACH, runFile(state, id, 'supervisor.log'), bin, 'supervise', id];
        const { stdout: pid } = await promisify(execFile)(process.execPath, args, { cwd: home });
        await writePrivateFile(runFile(state, id, PID), pid);
        return right(undefined);
      } catch (error) {
        return fail('unavailable', `The run's supervisor did not start: ${messageOf(error)}`);
      }
    },
    isAlive: (id) =>
      Promise.resolve(readIfPresent(runFile(state, id, PID)) === undefined ? isNew(id) : pidOf(id) !== undefined),
    async kill(id) {
      const pid = pidOf(id);
      if (pid === undefined) return;
      signal(pid, 'SIGKILL');
      await sleep(POLL_MS);
    },
    async sweep(id) {
      const since = Date.now();
      let known = new Set<number>();
      while (Date.now() < since + TERM_FOR_MS + KILL_FOR_MS) {
        const left = processesOf(id, known);
        if (left.size === 0) return;
        const isLate = Date.now() > since + TERM_FOR_MS;
        for (const pid of left) if (isLate || !known.has(pid)) signal(pid, isLate ? 'SIGKILL' : 'SIGTERM');
        known = left;
        await sleep(POLL_MS);
      }
    },
  };
}
