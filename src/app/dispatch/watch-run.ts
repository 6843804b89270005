import { right } from 'fp-ts/lib/Either.js';
import type { Result, RunSettings } from '../../ports/index.js';
import { currentRun, type RunPorts } from './end-run.js';
import { Deadline, pause } from './poll.js';
import { summaryOf, type RunSummary } from './summary.js';

interface Watch {
  readonly seconds: (settings: RunSettings) => number;
  /** Whether there is something to show, though the run goes on. */
  readonly hasNews?: () => Promise<boolean>;
}

async function watch(ports: RunPorts, id: string, { seconds, hasNews }: Watch): Promise<Result<RunSummary>> {
  const { clock, runs } = ports;
  const found = await runs.find(id);
  if (found._tag === 'Left') return found;
  const { settings } = found.right.order;
  const [window, moreTime] = [
    new Deadline(clock, seconds(settings)),
    new Deadline(clock, settings.stallTimeoutSeconds),
  ];
  let wasStalled = true;
  try {
    for (;;) {
      const run = await currentRun(ports, id);
      if (run._tag === 'Left') return run;
      const summary = summaryOf(run.right, await runs.inbox(id));
      // Whoever waits for a run that has already stalled is giving it more time.
      wasStalled &&= summary.state === 'STALLED';
      const isGoingOn = summary.state === 'RUNNING' || (wasStalled && !moreTime.isPast);
      if ((await hasNews?.()) || !isGoingOn || window.isPast) {
        if (summary.approval) await runs.markShown(id, summary.approval.number);
        return right(summary);
      }
      await pause(clock);
    }
  } finally {
    window.drop();
    moreTime.drop();
  }
}

/** Until the run ends, pauses or stalls, or the window is over. */
export const waitForRun = (ports: RunPorts, id: string, seconds?: number): Promise<Result<RunSummary>> =>
  watch(ports, id, { seconds: (settings) => seconds ?? settings.dispatchWindowSeconds });

export interface Tail extends RunSummary {
  /** The last of what the log has gained since the previous call. */
  readonly lines: readonly string[];
}

const MOST_LINES = 40;

/** Like `waitForRun`, but also ends as soon as the log grows. */
export async function tailRun(ports: RunPorts, id: string, seconds?: number): Promise<Result<Tail>> {
  let unread = '';
  const watched = await watch(ports, id, {
    seconds: (settings) => seconds ?? settings.tailWindowSeconds,
    hasNews: async () => (unread = await ports.runs.unreadLog(id)) !== '',
  });
  if (watched._tag === 'Left') return watched;
  const { state } = watched.right;
  const lines = unread.split('\n').filter(Boolean).slice(-MOST_LINES);
  return right({ ...watched.right, state: state === 'RUNNING' ? 'PROGRESS' : state, lines });
}
