import type { Balances, LoadedConfig, Nanos, TeamCaps } from '../../ports/index.js';
import { shellWord } from '../config/shell-word.js';
import { DAY_MS, dayOf, formatUsd, startOfDay, toNanos, toUsd } from './amounts.js';
import { isTeamAccount, MEMBER_ACCOUNT, TEAM_ACCOUNT } from './team-accounts.js';

/** A running total of priced spend, and the limit that a config or a team puts on it, if any. */
export interface Meter {
  readonly setting: 'daily_usd' | 'task_usd';
  readonly account: string;
  readonly limit?: Nanos;
  readonly file?: string;
  /** The config would allow more by now, if the user confirmed that. */
  readonly isUnconfirmed?: boolean;
  /** Whose day it counts, if that is one member's of a team. */
  readonly member?: string;
}

/**
 * The meters of the machine (with its config, if it has one) or of one project. They run without a cap too, so that
 * a cap set at noon counts the morning.
 */
export function metersOf(source: LoadedConfig | undefined, time: number, task?: string): Meter[] {
  const owner = source?.scope === 'project' ? ` ${source.mainPath ?? source.path}` : '';
  const meter = (setting: Meter['setting'], account: string, usd: number | undefined): Meter => ({
    setting,
    account: account + owner,
    limit: usd === undefined ? undefined : Math.max(1, toNanos(usd)),
    file: source?.path,
  });
  const { dailyUsd, taskUsd } = source?.config.budget ?? {};
  const daily = meter('daily_usd', `day ${dayOf(time)}`, dailyUsd);
  return task === undefined ? [daily] : [daily, meter('task_usd', `task ${task}`, taskUsd)];
}

/** The meters of a machine in a team. They too run without a cap. */
export function teamMetersOf(team: TeamCaps | undefined): Meter[] {
  if (!team) return [];
  return [
    { setting: 'daily_usd', account: TEAM_ACCOUNT, limit: team.teamCap },
    { setting: 'daily_usd', account: MEMBER_ACCOUNT, limit: team.memberCap, member: team.member },
  ];
}

export const hasTeamCap = (team: TeamCaps | undefined): boolean => (team?.teamCap ?? team?.memberCap) !== undefined;

export const hasCap = (source: LoadedConfig | undefined): boolean =>
  (source?.config.budget.dailyUsd ?? source?.config.budget.taskUsd) !== undefined;

export const CONFIRM_COMMAND = 'sonata budget confirm';

export const nextReset = (time: number): number => startOfDay(time) + DAY_MS;

export interface CapRefusal {
  /** `cap-reserved` may clear as calls in flight settle. */
  readonly kind: 'cap' | 'cap-reserved';
  readonly message: string;
  /** Names each cap that has no room for the call. */
  readonly full?: readonly string[];
}

/** Whether an earlier call waits for room under the cap of this name. */
export type IsAwaited = (cap: string) => boolean;

function titleOf({ setting, account, file, member }: Meter, limit: Nanos): string {
  const amount = formatUsd(toUsd(limit));
  if (!isTeamAccount(account)) return `[budget] ${setting} = ${amount} in ${file ?? 'the config'}`;
  return `the team's daily cap of ${amount}${member === undefined ? '' : ` for ${member}`}`;
}

function resetNote({ setting, account, member, isUnconfirmed }: Meter, time: number): string {
  if (isTeamAccount(account)) {
    const command = `sonata team cap${member === undefined ? '' : ` --member ${shellWord(member)}`}`;
    return `It resets at 00:00 UTC by the team database's clock, and the team's admin can change it with \`${command}\`.`;
  }
  if (isUnconfirmed)
    return `The config changed while agents were at work, so its earlier caps and prices hold until the user runs \`${CONFIRM_COMMAND}\` in this project.`;
  if (setting === 'task_usd') return 'It does not reset: raise it, or start a new task.';
  const minutes = Math.ceil((nextReset(time) - time) / 60_000);
  return `It resets at 00:00 UTC on ${dayOf(nextReset(time))}, in ${Math.floor(minutes / 60)} h ${minutes % 60} min.`;
}

/**
 * A call may start while spend and reservations together are under every cap. Each call reserves its worst case,
 * so only the last one to start can carry spend past a cap.
 */
export function checkCaps(
  meters: readonly Meter[],
  balances: Balances,
  time: number,
  isAwaited?: IsAwaited,
): CapRefusal | undefined {
  let refusal: CapRefusal | undefined;
  const full: string[] = [];
  for (const meter of meters) {
    const { setting, account, limit } = meter;
    if (limit === undefined) continue;
    const { spent, reserved } = balances(account);
    // Two checkouts may put different limits on one account.
    const name = `${limit} ${account}`;
    if (spent + reserved < limit && !isAwaited?.(name)) continue;
    full.push(name);
    const cap = titleOf(meter, limit);
    const spend = `${formatUsd(toUsd(spent))} spent ${setting === 'daily_usd' ? 'today' : 'on this task'}`;
    if (spent >= limit)
      return { kind: 'cap', message: `${cap} is reached, with ${spend}. ${resetNote(meter, time)}`, full };
    refusal ??= { kind: 'cap-reserved', message: `${cap} has ${spend}, and calls in flight hold the rest.`, full };
  }
  return refusal;
}
