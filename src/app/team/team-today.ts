import { map } from 'fp-ts/lib/Either.js';
import { toUsd } from '../../domain/money/amounts.js';
import type { Needs, Result, TeamMeter, TeamStanding } from '../../ports/index.js';
import type { CappedSpend } from '../wording/meters.js';

export interface SharedSpend extends CappedSpend {
  /** Held by calls in flight, at their worst case. */
  readonly reservedUsd: number;
}

export interface TeamToday extends Pick<TeamStanding, 'database' | 'member' | 'unsent' | 'problem'> {
  readonly resetsAt: string;
  readonly team: SharedSpend;
  /** Dearest first. */
  readonly members: readonly (SharedSpend & { readonly name: string })[];
}

const spendOf = ({ spent, priced = spent, reserved, cap }: TeamMeter): SharedSpend => ({
  spentUsd: toUsd(priced),
  countedUsd: toUsd(spent),
  reservedUsd: toUsd(reserved),
  capUsd: cap === undefined ? undefined : toUsd(cap),
});

export const todayOf = ({ database, member, resetsAt, team, members, unsent, problem }: TeamStanding): TeamToday => ({
  database,
  member,
  resetsAt: new Date(resetsAt).toISOString(),
  team: spendOf(team),
  members: members
    .toSorted((a, b) => (b.priced ?? b.spent) - (a.priced ?? a.spent) || a.name.localeCompare(b.name))
    .map((meter) => ({ name: meter.name, ...spendOf(meter) })),
  unsent,
  problem,
});

/** Nothing on a machine that has not joined. `known` waits for no database. */
export const teamToday = async (
  { team }: Needs<'team'>,
  freshness: 'fresh' | 'known',
): Promise<Result<TeamToday | undefined>> =>
  map((standing: TeamStanding | undefined) => standing && todayOf(standing))(await team.standing(freshness));

export interface ShownMeter extends SharedSpend {
  readonly scope: 'team' | 'member';
  readonly resetsAt: string;
}

/** The meters that bind this machine: the team's, and its member's if that has a cap. */
export const ownMeters = ({ team, members, member, resetsAt }: TeamToday): ShownMeter[] => [
  { ...team, resetsAt, scope: 'team' },
  ...members
    .filter(({ name, capUsd }) => name === member && capUsd !== undefined)
    .map((meter) => ({ ...meter, resetsAt, scope: 'member' as const })),
];
