import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { cancelRun } from './cancel-run.js';
import type { RunPorts } from './end-run.js';
import { Deadline, pause } from './poll.js';
import type { RunState, RunSummary } from './summary.js';
import { waitForRun } from './watch-run.js';

/** Runs of one task on several models, each in a worktree of its own. */
export interface GroupSummary {
  readonly id: string;
  readonly state: RunState;
  readonly runs: readonly RunSummary[];
}

export type RunOrGroup = RunSummary | GroupSummary;

/** A group is in the first of these that one of its runs is in. */
const STATES: readonly RunState[] = ['PAUSED', 'RUNNING', 'STALLED', 'DONE', 'FAILED'];

export const groupOf = (id: string, runs: readonly RunSummary[]): GroupSummary => ({
  id,
  state: STATES.find((state) => runs.some((run) => run.state === state)) ?? 'CANCELLED',
  runs,
});

async function membersOf({ runs }: RunPorts, id: string): Promise<string[]> {
  if ((await runs.find(id))._tag === 'Right') return [];
  const members = (await runs.list()).filter(({ order }) => order.group === id);
  return members.sort((a, b) => a.order.alias.localeCompare(b.order.alias)).map(({ order }) => order.id);
}

async function gathered(id: string, asked: Promise<Result<RunSummary>>[]): Promise<Result<GroupSummary>> {
  const runs: RunSummary[] = [];
  for (const run of await Promise.all(asked)) {
    if (run._tag === 'Left') return run;
    runs.push(run.right);
  }
  return right(groupOf(id, runs));
}

/** A group is waited for until one of its runs pauses, none is running, or the window is over. */
export async function waitForRunOrGroup(ports: RunPorts, id: string, seconds?: number): Promise<Result<RunOrGroup>> {
  const members = await membersOf(ports, id);
  if (members[0] === undefined) return waitForRun(ports, id, seconds);
  const first = await ports.runs.find(members[0]);
  if (first._tag === 'Left') return first;
  const { dispatchWindowSeconds, stallTimeoutSeconds } = first.right.order.settings;
  const window = new Deadline(ports.clock, seconds ?? dispatchWindowSeconds);
  const moreTime = new Deadline(ports.clock, stallTimeoutSeconds);
  let wasStalled = true;
  try {
    for (;;) {
      const looks = members.map((member) => waitForRun(ports, member, 0));
      const group = await gathered(id, looks);
      if (group._tag === 'Left' || window.isPast) return group;
      wasStalled &&= group.right.state === 'STALLED';
      if (group.right.state !== 'RUNNING' && !(wasStalled && !moreTime.isPast)) return group;
      await pause(ports.clock);
    }
  } finally {
    window.drop();
    moreTime.drop();
  }
}

export async function cancelRunOrGroup(ports: RunPorts, id: string): Promise<Result<RunOrGroup>> {
  const cancels = (await membersOf(ports, id)).map((member) => cancelRun(ports, member));
  return cancels.length > 0 ? gathered(id, cancels) : cancelRun(ports, id);
}
