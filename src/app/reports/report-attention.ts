import { right } from 'fp-ts/lib/Either.js';
import type { LoadedConfig, Needs, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { openRuns } from '../dispatch/read-runs.js';
import type { RunSummary } from '../dispatch/summary.js';
import { ownMeters, teamToday, type ShownMeter, type TeamToday } from '../team/team-today.js';
import type { NearCap } from '../wording/alerts.js';
import { isNear } from '../wording/meters.js';
import { spendToday, unconfirmedNotice, type DailySpend, type SpendPorts } from './spend-today.js';

/** Something that needs the user. */
export type Alert =
  | { readonly kind: 'approval' | 'stall'; readonly run: RunSummary }
  | NearCap
  | { readonly kind: 'config' | 'unconfirmed' | 'problem'; readonly message: string };

export interface Attention {
  /** The most urgent first. */
  readonly alerts: readonly Alert[];
  /** Every project's, newest first. */
  readonly openRuns: readonly RunSummary[];
  readonly source?: LoadedConfig;
  readonly spend: readonly DailySpend[];
  readonly team?: TeamToday;
}

export type AttentionPorts = SpendPorts & Needs<'runs' | 'supervisors' | 'team'>;

const nearCaps = (meters: readonly (DailySpend | ShownMeter)[]): NearCap[] =>
  meters.flatMap(({ scope, spentUsd, countedUsd, capUsd }) =>
    capUsd !== undefined && isNear({ spentUsd, countedUsd, capUsd })
      ? { kind: 'cap', scope, spentUsd, countedUsd, capUsd }
      : [],
  );

const failuresIn = (results: readonly Result<unknown>[]): string[] => [
  ...new Set(
    results.flatMap((read) => (read._tag === 'Left' && read.left.kind !== 'no-config' ? read.left.message : [])),
  ),
];

const valueOf = <A>(result: Result<A>): A | undefined => (result._tag === 'Right' ? result.right : undefined);

/**
 * What needs the user, and the figures that it was drawn from. The status line asks, so it changes nothing and, for
 * `known` figures of a team, waits for nothing. `directory` chooses whose config and cap count beside the machine's.
 */
export async function reportAttention(
  ports: AttentionPorts,
  directory: string,
  freshness: 'fresh' | 'known' = 'known',
): Promise<Attention> {
  // First, since it may wait for the database, and the rest would then be old.
  const team = await teamToday(ports, freshness);
  const source = await ports.configFiles.forDirectory(directory);
  const spend = await spendToday(ports, valueOf(source), directory);
  const runs = await openRuns(ports).then(right, (error: unknown) =>
    fail('bad-file', `Runs cannot be read: ${messageOf(error)}`),
  );
  const read = {
    openRuns: valueOf(runs) ?? [],
    source: valueOf(source),
    spend: valueOf(spend) ?? [],
    team: valueOf(team),
  };
  const unconfirmed = await unconfirmedNotice(ports, directory);
  const runsIn = (state: RunSummary['state'], kind: 'approval' | 'stall'): Alert[] =>
    // Oldest first, so that a new one does not move a command that is being copied.
    read.openRuns.flatMap((run) => (run.state === state ? { kind, run } : [])).reverse();
  const broken = failuresIn([source, await ports.configFiles.machine()]);
  const alerts: Alert[] = [
    ...runsIn('PAUSED', 'approval'),
    ...broken.map((message) => ({ kind: 'config' as const, message })),
    ...runsIn('STALLED', 'stall'),
    ...nearCaps([...read.spend, ...(read.team ? ownMeters(read.team) : [])]),
    ...(unconfirmed === undefined ? [] : [{ kind: 'unconfirmed' as const, message: unconfirmed }]),
    ...failuresIn([team, ports.capRecords.read(), spend, runs]).map((message) => ({
      kind: 'problem' as const,
      message,
    })),
  ];
  return { alerts, ...read };
}
