import { DAY_MS } from '../../domain/money/amounts.js';
import { agentOfWorker } from '../../domain/money/cap-guard.js';
import type { Needs } from '../../ports/index.js';

/** Without hooks, nothing tells a long tool from a killed agent. */
const UNWATCHED_MS = 3_600_000;

export interface AgentAtWork {
  readonly session: string;
  /** Empty for a session's main thread. */
  readonly agent: string;
  /** When it was last heard from. */
  readonly at: number;
}

/** The agents whose last reply gave them a tool to run, and that have not been stopped since. */
export async function agentsAtWork(
  { capRecords, clock, sessions }: Needs<'capRecords' | 'clock' | 'sessions'>,
  onlySession?: string,
): Promise<AgentAtWork[]> {
  const atWork: AgentAtWork[] = [];
  for (const { id, at } of capRecords.workers()) {
    const [who, age] = [agentOfWorker(id), clock.now() - at];
    // After a day, the id of its client's process may be another's.
    if (!who || age > DAY_MS || who.session !== (onlySession ?? who.session)) continue;
    const hasStopped = (await sessions.hasStopped?.(who.session, who.agent, at)) ?? age > UNWATCHED_MS;
    if (!hasStopped) atWork.push({ ...who, at });
  }
  return atWork;
}
