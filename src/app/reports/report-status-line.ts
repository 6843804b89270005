import { right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { groupBy } from '../../domain/money/tally.js';
import type { Group, Needs, Result } from '../../ports/index.js';
import { ownMeters, type ShownMeter } from '../team/team-today.js';
import { agentsAtWork } from './agents-at-work.js';
import { reportAttention, type Alert, type AttentionPorts } from './report-attention.js';
import type { DailySpend } from './spend-today.js';

/** An agent stays this long after its last reply, so that a quick one is seen at all. */
const LINGER_MS = 60_000;
const ACTIVE_ATTEMPTS = 100;
/** Calls are found by when they started. Without a bound, a new session would search them all. */
const LONGEST_CALL_MS = 3_600_000;

export interface StatusLine {
  readonly alerts: readonly Alert[];
  readonly active: readonly { readonly model: string; readonly agents: number }[];
  /** The cap that is nearest to being reached, else the machine's spend. */
  readonly spend?: DailySpend;
  /** As this machine last saw them. They are old while the database cannot be used, or no router asks it. */
  readonly team?: { readonly meters: readonly ShownMeter[]; readonly isOld: boolean; readonly hasRouter: boolean };
  readonly hasProblem: boolean;
}

export type StatusLinePorts = AttentionPorts & Needs<'sessions'>;

type Call = Group['by'];

const shareOfCap = ({ countedUsd, capUsd }: DailySpend): number => (capUsd === undefined ? -1 : countedUsd / capUsd);

/** The calls of the agents that are active, each agent's latest last. */
async function activeCalls(ports: StatusLinePorts, session: string | undefined): Promise<Result<Call[]>> {
  const { clock, store } = ports;
  const recent = await store.recent({ since: clock.now() - LONGEST_CALL_MS, session }, ACTIVE_ATTEMPTS);
  if (recent._tag === 'Left') return recent;
  const inFlight = await store.inFlight();
  if (inFlight._tag === 'Left') return inFlight;
  const atWork = new Map((await agentsAtWork(ports, session)).map(({ agent, at }) => [agent, at]));
  const calls = [
    ...recent.right
      .filter(
        ({ agent = '', outcome, startedAt, durationMs = 0 }) =>
          outcome === 'answered' && (atWork.has(agent) || startedAt + durationMs > clock.now() - LINGER_MS),
      )
      .toReversed(),
    ...inFlight.right.filter((call) => session === undefined || call.session === session),
  ].filter(({ route }) => route !== 'judge');

  // A long tool's call is no longer among the recent ones.
  for (const { agent = '' } of calls) atWork.delete(agent);
  if (atWork.size === 0) return right(calls);
  const since = Math.min(...atWork.values()) - LONGEST_CALL_MS;
  const groups = await store.groups({ since, session }, ['agent', 'route', 'model', 'effort']);
  if (groups._tag === 'Left') return groups;
  const earlier = groups.right
    .filter(({ by, sums }) => atWork.has(by.agent ?? '') && by.route !== 'judge' && sums.answered > 0)
    .sort((a, b) => a.lastAt - b.lastAt);
  return right([...earlier.map(({ by }) => by), ...calls]);
}

export async function reportStatusLine(
  ports: StatusLinePorts,
  { directory, session }: { readonly directory: string; readonly session?: string },
  hasRouter: () => Promise<boolean> = () => Promise.resolve(true),
): Promise<Result<StatusLine>> {
  const { alerts, openRuns, spend, team } = await reportAttention(ports, directory);
  const calls = await activeCalls(ports, session);
  const latestByAgent = new Map([
    ...openRuns
      .filter((run) => run.state === 'RUNNING' && (session === undefined || run.session === session))
      .map(({ id, model }) => [id, model] as const),
    ...(calls._tag === 'Right' ? calls.right : []).map(
      ({ agent, model = '', effort }) => [agent, formatCandidate({ key: model, effort })] as const,
    ),
  ]);
  const all: Alert[] = [...alerts];
  if (calls._tag === 'Left') all.push({ kind: 'problem', message: calls.left.message });
  return right({
    alerts: all,
    active: [...groupBy(latestByAgent.values(), (model) => model)].map(([model, agents]) => ({
      model,
      agents: agents.length,
    })),
    spend: spend.toSorted((a, b) => shareOfCap(b) - shareOfCap(a))[0],
    team: team && { meters: ownMeters(team), isOld: team.problem !== undefined, hasRouter: await hasRouter() },
    hasProblem: all.some(({ kind }) => kind === 'config' || kind === 'problem'),
  });
}
