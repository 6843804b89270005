import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { currentRun, type RunPorts } from './end-run.js';
import { Deadline, pause } from './poll.js';
import { summaryOf, type RunSummary } from './summary.js';

/** Longer than a supervisor gives its harness. */
const KILL_AFTER_SECONDS = 20;

/** Resolves when the run has ended and its processes are gone. One that had ended stays as it was. */
export async function cancelRun(ports: RunPorts, id: string): Promise<Result<RunSummary>> {
  const { clock, runs, supervisors } = ports;
  const patience = new Deadline(clock, KILL_AFTER_SECONDS);
  try {
    for (;;) {
      const run = await currentRun(ports, id);
      if (run._tag === 'Left') return run;
      if (run.right.status.end) return right(summaryOf(run.right, await runs.inbox(id)));
      await (patience.isPast ? supervisors.kill(id) : runs.requestCancel(id));
      await pause(clock);
    }
  } finally {
    patience.drop();
  }
}
