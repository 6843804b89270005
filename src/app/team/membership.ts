import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import { toUsd } from '../../domain/money/amounts.js';
import type { Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { RUN_VARIABLE, type Environment } from '../dispatch/environment.js';
import { NO_TEAM } from '../wording/team.js';
import { teamToday, todayOf, type TeamToday } from './team-today.js';
import { parseCap, parseMember, parseUrl } from './typed-values.js';

type Ports = Needs<'team'>;

const notForRuns = (what: string): Result<never> =>
  fail('conflict', `A run cannot ${what}. That is the user's decision.`);

export async function teamStatus(ports: Ports): Promise<Result<TeamToday>> {
  const today = await teamToday(ports, 'fresh');
  if (isLeft(today)) return today;
  return today.right ? right(today.right) : fail('not-found', NO_TEAM);
}

export interface JoinRequest {
  readonly name: string;
  readonly env: Environment;
  /** Called only once the rest is sound. */
  readonly askUrl: () => Promise<Result<string>>;
}

export async function joinTeam({ team }: Ports, { name, env, askUrl }: JoinRequest): Promise<Result<TeamToday>> {
  if (env[RUN_VARIABLE]) return notForRuns('join a team');
  const member = parseMember(name, '--as');
  if (isLeft(member)) return member;
  const typed = await askUrl();
  const url = isLeft(typed) ? typed : parseUrl(typed.right);
  return isLeft(url) ? url : map(todayOf)(await team.join(url.right, member.right));
}

export const leaveTeam = async ({ team }: Ports, env: Environment): Promise<Result<{ readonly unsent?: number }>> =>
  env[RUN_VARIABLE] ? notForRuns('leave the team') : team.leave();

export interface CapRequest {
  readonly dailyUsd?: string;
  readonly remove?: boolean;
  readonly member?: string;
  readonly env: Environment;
}

/** With today's figures, or else the problem that hides them. */
export interface CapChange extends Partial<TeamToday> {
  /** The member whose cap it is, or nothing for the team's. */
  readonly capped?: string;
  /** Nothing once it is removed. */
  readonly capUsd?: number;
}

export async function capTeam(ports: Ports, { dailyUsd, remove, member, env }: CapRequest): Promise<Result<CapChange>> {
  if (env[RUN_VARIABLE]) return notForRuns("change the team's caps");
  if (dailyUsd === undefined && !remove)
    return fail('bad-input', 'Give --daily-usd N to set a cap, or --remove. `sonata team status` shows the caps.');
  const amount = dailyUsd === undefined ? right(undefined) : parseCap(dailyUsd);
  if (isLeft(amount)) return amount;
  const name = member === undefined ? right(undefined) : parseMember(member, '--member');
  if (isLeft(name)) return name;
  const set = await ports.team.setCap(amount.right, name.right);
  if (isLeft(set)) return set;
  const change = { capped: name.right, capUsd: amount.right === undefined ? undefined : toUsd(amount.right) };
  const today = await teamToday(ports, 'known');
  const problem = isLeft(today) ? today.left.message : today.right?.problem;
  return right(isLeft(today) || problem !== undefined ? { ...change, problem } : { ...today.right, ...change });
}
