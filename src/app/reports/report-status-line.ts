import { right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { groupBy } from '../../domain/money/tally.js';
import type { Needs, Result } from '../../ports/index.js';
import { ownMeters, teamToday, type ShownMeter } from '../team/team-today.js';
import { spendToday, unconfirmedNotice, type DailySpend, type SpendPorts } from './spend-today.js';

/** An agent between two calls is running a tool, and is still at work. */
const ACTIVE_MS = 60_000;
const ACTIVE_ATTEMPTS = 100;
/** Calls are found by when they started. Without a bound, a new session would search them all. */
const LONGEST_CALL_MS = 3_600_000;

export interface StatusLine {
  readonly active: readonly { readonly model: string; readonly agents: number }[];
  /** The cap that is nearest to being reached, else the machine's spend. */
  readonly spend?: DailySpend;
  /** As this machine last saw them. They are old while the database cannot be used, or no router asks it. */
  readonly team?: { readonly meters: readonly ShownMeter[]; readonly isOld: boolean; readonly hasRouter: boolean };
  readonly hasUnconfirmed?: boolean;
  readonly hasProblem: boolean;
}

const shareOfCap = ({ countedUsd, capUsd }: DailySpend): number => (capUsd === undefined ? -1 : countedUsd / capUsd);

export async function reportStatusLine(
  ports: SpendPorts & Needs<'team'>,
  { directory, session }: { readonly directory: string; readonly session?: string },
  hasRouter: () => Promise<boolean> = () => Promise.resolve(true),
): Promise<Result<StatusLine>> {
  const { clock, configFiles, store } = ports;
  const source = await configFiles.forDirectory(directory);
  const spend = await spendToday(ports, source._tag === 'Right' ? source.right : undefined, directory);
  const recent = await store.recent({ since: clock.now() - LONGEST_CALL_MS, session }, ACTIVE_ATTEMPTS);
  const inFlight = await store.inFlight();
  if (spend._tag === 'Left' || recent._tag === 'Left' || inFlight._tag === 'Left')
    return right({ active: [], hasProblem: true });

  const team = await teamToday(ports, 'known');
  const today = team._tag === 'Right' ? team.right : undefined;
  const calls = [
    ...recent.right
      .filter(
        ({ outcome, startedAt, durationMs = 0 }) =>
          outcome === 'answered' && startedAt + durationMs > clock.now() - ACTIVE_MS,
      )
      .toReversed(),
    ...inFlight.right.filter((call) => session === undefined || call.session === session),
  ].filter(({ route }) => route !== 'judge');
  const latestByAgent = new Map(
    calls.map(({ agent, model, effort }) => [agent, formatCandidate({ key: model, effort })]),
  );
  return right({
    active: [...groupBy(latestByAgent.values(), (model) => model)].map(([model, agents]) => ({
      model,
      agents: agents.length,
    })),
    spend: spend.right.toSorted((a, b) => shareOfCap(b) - shareOfCap(a))[0],
    team: today && { meters: ownMeters(today), isOld: today.problem !== undefined, hasRouter: await hasRouter() },
    hasUnconfirmed: (await unconfirmedNotice(ports, directory)) !== undefined,
    hasProblem: [source, await configFiles.machine(), team].some(
      (read) => read._tag === 'Left' && read.left.kind !== 'no-config',
    ),
  });
}
