import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { right } from 'fp-ts/lib/Either.js';
import { markOf } from '../../app/dispatch/environment.js';
import type { Supervisors } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { liveProcesses } from '../processes/process-table.js';
import { POLL_MS, sweep } from '../processes/sweep.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { readIfPresent } from '../system/read-file.js';
import { signal } from '../system/signal.js';
import { writePrivateFile } from '../system/write-file.js';
import { LEASE, runFile, TASK } from './folders.js';
import { grantLease, hasLapsed, holdLease, isHeldElsewhere, wasRenewedWithin, type Patience } from './lease.js';

const PID = 'supervisor.pid';
/** By what the process table says of a supervisor. One that is there may be busy with a large tree. */
const PATIENCE = {
  present: { doubtMs: 120_000, watchMs: 15_000 },
  unknown: { doubtMs: 10_000, watchMs: 15_000 },
  absent: { doubtMs: 0, watchMs: 1500 },
} satisfies Record<string, Patience>;

/** A go-between that exits at once, since a caller's time limit may kill a command together with all its children. */
const DETACH = `
const [node, logFile, ...args] = process.argv;
const log = fs.openSync(logFile, 'a', 0o600);
const child = child_process.spawn(node, args, { detached: true, stdio: ['ignore', log, log] });
child.unref();
process.stdout.write(String(child.pid));`;

export function createSupervisors(paths: Paths, { bin }: Pick<Installation, 'bin'>): Supervisors {
  const { state, home } = paths;

  const leaseOf = (id: string): string => runFile(state, id, LEASE);

  /** Its id may have gone to another process since. */
  function pidOf(id: string): number | undefined {
    const recorded = readIfPresent(runFile(state, id, PID));
    return recorded === undefined
      ? undefined
      : liveProcesses(Number(recorded)).find(({ words }) => words.includes(id))?.pid;
  }

  async function isAlive(id: string): Promise<boolean> {
    // A run has no supervisor on record for a moment after it is made.
    if (!existsSync(runFile(state, id, PID)))
      return !(await hasLapsed(runFile(state, id, TASK), PATIENCE.unknown)) || existsSync(runFile(state, id, PID));
    const lease = leaseOf(id);
    if (pidOf(id) !== undefined) return !(await hasLapsed(lease, PATIENCE.present));
    if (!existsSync(lease)) return false;
    // A process that is still starting shows no words yet.
    return (
      !(await hasLapsed(lease, PATIENCE[isHeldElsewhere(lease) ? 'unknown' : 'absent'])) || pidOf(id) !== undefined
    );
  }

  return {
    async start(id) {
      try {
        grantLease(leaseOf(id));
        const args = ['-e', DETACH, runFile(state, id, 'supervisor.log'), bin, 'supervise', id];
        const { stdout: pid } = await promisify(execFile)(process.execPath, args, { cwd: home });
        await writePrivateFile(runFile(state, id, PID), pid);
        return right(undefined);
      } catch (error) {
        return fail('unavailable', `The run's supervisor did not start: ${messageOf(error)}`);
      }
    },
    holdLease: (id) => holdLease(leaseOf(id)),
    isAlive,
    wasJustSeen: (id) => wasRenewedWithin(leaseOf(id), PATIENCE.present.doubtMs),
    async kill(id) {
      const pid = pidOf(id);
      if (pid === undefined) return;
      signal(pid, 'SIGKILL');
      await sleep(POLL_MS);
    },
    sweep: (id) => sweep(paths, markOf(id)),
  };
}
