import { right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { groupBy } from '../../domain/money/tally.js';
import type {
  Attempt,
  AttemptStart,
  Cooling,
  Decision,
  Needs,
  PlanQuota,
  RefusedRequest,
  Result,
  RouterActivity,
  RunningRouter,
} from '../../ports/index.js';
import type { RunSummary } from '../dispatch/summary.js';
import { findRouter } from '../router/control-router.js';
import { inFull } from '../router/router-problem.js';
import type { TeamToday } from '../team/team-today.js';
import { adjustedModels, type AdjustedModel } from '../wording/adjustments.js';
import type { Volume } from './claude-usage.js';
import { failoversIn, type Failover } from './failovers.js';
import { reportAttention, type Alert, type AttentionPorts } from './report-attention.js';
import { recentSafetyChecks } from './safety-checks.js';
import type { DailySpend } from './spend-today.js';

const RECENT_MS = 3_600_000;
const RECENT_REQUESTS = 10;
const RECENT_ATTEMPTS = 2000;
const MOST_FAILOVERS = 8;

/** One request, and its attempts in order. */
export interface RecentRoute {
  readonly at: number;
  readonly alias: string;
  readonly attempts: readonly Attempt[];
}

export interface Status {
  readonly now: number;
  /** What needs the user, the most urgent first. */
  readonly alerts: readonly Alert[];
  /** Every project's, newest first. */
  readonly openRuns: readonly RunSummary[];
  readonly router: RunningRouter | null;
  /** The port in the machine config, which a router takes when it starts. */
  readonly configuredPort: number;
  readonly config: string | null;
  readonly spend: readonly DailySpend[];
  readonly team?: TeamToday;
  /** The model that gives auto mode's verdicts on the calls of sonata's agents. */
  readonly judge: string | null;
  /** With no judge, what Claude Code's own checks came to in the past day. */
  readonly safetyChecks?: Volume;
  readonly inFlight: readonly AttemptStart[];
  readonly cooling: readonly Cooling[];
  readonly adjusted: readonly AdjustedModel[];
  readonly quotas: readonly PlanQuota[];
  /** Oldest first. */
  readonly routes: readonly RecentRoute[];
  /** Of the past hour, newest first. */
  readonly failovers: readonly Failover[];
  readonly decisions: readonly Decision[];
  readonly refused: readonly RefusedRequest[];
  /** Why the latest failed calls failed, by the attempt's id. */
  readonly reasons: RouterActivity['reasons'];
  /** What could not be read. The rest is still shown. */
  readonly problems: readonly string[];
}

interface StatusQuery {
  readonly directory: string;
  readonly session?: string;
  /** Of the team's figures. */
  readonly freshness?: 'fresh' | 'known';
}

function routesOf(newestFirst: readonly Attempt[]): RecentRoute[] {
  return [...groupBy(newestFirst, ({ requestId }) => requestId).values()]
    .slice(0, RECENT_REQUESTS)
    .map((attempts) => attempts.toReversed())
    .map((attempts) => ({ at: attempts[0]?.startedAt ?? 0, alias: attempts[0]?.alias ?? '', attempts }))
    .sort((a, b) => a.at - b.at);
}

/** A call may have ended between the two readings. */
export function stillCalling(inFlight: readonly AttemptStart[], readLater: readonly Attempt[]): AttemptStart[] {
  const ended = new Set(readLater.map(({ id }) => id));
  return inFlight.filter(({ id }) => !ended.has(id));
}

export async function reportStatus(
  ports: AttentionPorts & Needs<'adjustmentStore' | 'routerProcess'>,
  { directory, session, freshness = 'fresh' }: StatusQuery,
): Promise<Result<Status>> {
  const { clock, configFiles, routerProcess, store } = ports;
  const { alerts, openRuns, source, spend, team } = await reportAttention(ports, directory, freshness);
  const named = alerts.flatMap((alert) => (alert.kind === 'config' || alert.kind === 'problem' ? alert.message : []));
  const problems = new Set(named);
  const orNothing = <A>(result: Result<A>): A | undefined => {
    if (result._tag === 'Right') return result.right;
    if (result.left.kind !== 'no-config') problems.add(result.left.message);
    return undefined;
  };
  const isWanted = (entry: { readonly session?: string }): boolean =>
    session === undefined || entry.session === session;

  const now = clock.now();
  const { router, port, taken } = await findRouter(ports);
  if (taken) problems.add(inFull(taken));
  const activity = router && !router.fault ? orNothing(await routerProcess.activity(router)) : undefined;
  const judge = orNothing(await configFiles.machine())?.config.claude?.judge;
  const inFlight = orNothing(await store.inFlight())?.filter(isWanted) ?? [];
  const attempts = orNothing(await store.recent({ since: now - RECENT_MS, session }, RECENT_ATTEMPTS)) ?? [];
  const calling = stillCalling(inFlight, attempts);
  const decisions = orNothing(await store.decisions({ since: now - RECENT_MS, session })) ?? [];
  const unnamed = [...problems].filter((message) => !named.includes(message));
  return right({
    now,
    alerts: [...alerts, ...unnamed.map((message) => ({ kind: 'problem' as const, message }))],
    openRuns,
    router: router ?? null,
    configuredPort: port,
    config: source?.path ?? null,
    spend,
    team,
    judge: judge ? formatCandidate(judge) : null,
    safetyChecks: judge ? undefined : await recentSafetyChecks(ports),
    inFlight: calling,
    cooling: activity?.cooling ?? [],
    adjusted: adjustedModels(ports.adjustmentStore),
    quotas: activity?.quotas ?? [],
    routes: routesOf(attempts),
    failovers: failoversIn([...attempts.toReversed(), ...calling], activity?.reasons).slice(0, MOST_FAILOVERS),
    decisions: decisions.slice(-RECENT_REQUESTS),
    reasons: activity?.reasons ?? {},
    refused: activity?.refused.filter((refusal) => isWanted(refusal) && refusal.at > now - RECENT_MS) ?? [],
    problems: [...problems],
  });
}
