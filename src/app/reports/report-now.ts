import { getOrElseW, isLeft, right } from 'fp-ts/lib/Either.js';
import { DAY_MS } from '../../domain/money/amounts.js';
import { sumOf } from '../../domain/money/tally.js';
import type { Needs, Problem, Result } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import type { RunPorts } from '../dispatch/end-run.js';
import { listRuns } from '../dispatch/read-runs.js';
import type { RunSummary } from '../dispatch/summary.js';
import { agentsAtWork } from './agents-at-work.js';
import { reportStatus, stillCalling, type Status } from './report-status.js';
import { isBusy, sessionTrees, TREE_DIMENSIONS, type SessionTree } from './session-trees.js';
import type { SpendPorts } from './spend-today.js';

const HOUR_MS = 3_600_000;
const MOST = { sessions: 20, idleAgents: 200, attempts: 200, endedRuns: 8 };

export interface Now extends Pick<
  Status,
  'now' | 'config' | 'spend' | 'team' | 'cooling' | 'quotas' | 'failovers' | 'refused' | 'problems'
> {
  readonly inFlight: number;
  readonly pastDay: Readonly<Record<'sessions' | 'agents' | 'calls', number>>;
  /** The latest of the past day. */
  readonly sessions: readonly (SessionTree & { readonly agentCount: number })[];
  /** Without their reports, which `readRun` gives. */
  readonly runs: readonly RunSummary[];
}

/** Cut below the last busy agent, so that every agent shown has its parent. */
function shortened(tree: SessionTree): Now['sessions'][number] {
  const calling = tree.agents.findLastIndex(isBusy);
  return {
    ...tree,
    agents: tree.agents.slice(0, Math.max(MOST.idleAgents, calling + 1)),
    agentCount: tree.agents.length,
  };
}

/** What the whole machine is doing. `directory` chooses only whose cap is shown beside the machine's. */
export async function reportNow(
  ports: SpendPorts & Needs<'adjustmentStore' | 'routerProcess' | 'sessions' | 'team'> & RunPorts,
  directory: string,
): Promise<Result<Now>> {
  // The router that serves the page keeps the team's figures current, and a silent database must not hold the page up.
  const status = await reportStatus(ports, { directory, freshness: 'known' });
  if (isLeft(status)) return status;
  const { now, config, spend, team, cooling, quotas, failovers, refused, inFlight } = status.right;
  const problems = new Set(status.right.problems);
  const noted = ({ message }: Pick<Problem, 'message'>): never[] => {
    problems.add(message);
    return [];
  };
  const groups = getOrElseW(noted)(await ports.store.groups({ since: now - DAY_MS }, TREE_DIMENSIONS));
  const attempts = getOrElseW(noted)(await ports.store.recent({ since: now - HOUR_MS }, MOST.attempts));
  const runs = await listRuns(ports).catch((error: unknown) =>
    noted({ message: `Runs cannot be read: ${messageOf(error)}` }),
  );
  const calling = stillCalling(inFlight, attempts);
  const trees = sessionTrees(groups, calling, now, await agentsAtWork(ports));
  return right({
    ...{ now, config, spend, team, cooling, quotas, failovers, refused },
    inFlight: calling.length,
    pastDay: {
      sessions: trees.length,
      agents: sumOf(trees, ({ agents }) => agents.length),
      calls: sumOf(trees, ({ totals }) => totals.requests),
    },
    sessions: trees.filter((tree, index) => index < MOST.sessions || tree.agents.some(isBusy)).map(shortened),
    runs: [
      ...runs.filter(({ endedAt }) => !endedAt),
      ...runs.filter(({ endedAt }) => endedAt).slice(0, MOST.endedRuns),
    ].map((run) => ({ ...run, report: undefined })),
    problems: [...problems],
  });
}
