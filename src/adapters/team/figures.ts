import { nextReset } from '../../domain/money/caps.js';
import { TEAM_ACCOUNT } from '../../domain/money/team-accounts.js';
import type { Balances, TeamCaps, TeamMeter } from '../../ports/index.js';
import type { ClockReading, Entry } from '../store/outbox.js';
import type { Seen } from './membership.js';

const UNUSED = { spent: 0, reserved: 0, priced: undefined };

export const databaseTime = ({ database, machine }: ClockReading, time: number): number => time + database - machine;

/** The caps outlast the day that they were seen on, and the spend does not. */
export function asOf(seen: Seen, now: number): Seen & { readonly resetsAt: number } {
  const resetsAt = nextReset(Math.max(seen.reading.database, databaseTime(seen.reading, now)));
  if (resetsAt === nextReset(seen.reading.database)) return { ...seen, resetsAt };
  const members = seen.members.map((member) => ({ ...member, ...UNUSED }));
  return { ...seen, resetsAt, team: { ...seen.team, ...UNUSED }, members };
}

const meterOf = ({ members }: Seen, member: string): TeamMeter => members.find(({ name }) => name === member) ?? UNUSED;

export const capsOf = (seen: Seen, member: string): TeamCaps => ({
  member,
  teamCap: seen.team.cap,
  memberCap: meterOf(seen, member).cap,
});

export const metersSeen =
  (seen: Seen, member: string) =>
  (account: string): TeamMeter =>
    account === TEAM_ACCOUNT ? seen.team : meterOf(seen, member);

/** What was reserved a moment ago may have been given back, so it shows that a cap is near, and never fills one. */
export const hopefully =
  (meters: (account: string) => TeamMeter): Balances =>
  (account) => {
    const { spent, reserved, cap = Infinity } = meters(account);
    return { spent, reserved: Math.max(0, Math.min(reserved, cap - spent - 1)) };
  };

/** Two readings of a clock that nobody has set differ by less. */
const SLACK_MS = 60_000;

/**
 * When an entry's call began, by the database's clock. It was written between its own reading and the latest. If this
 * machine's clock was set meanwhile, only one of them may put it there, and if neither does it counts as written now.
 */
export function startOf({ attempt, writtenAt, reading }: Entry, latest: ClockReading): number {
  const isPossible = (time: number): boolean => time > reading.database - SLACK_MS && time < latest.database + SLACK_MS;
  const written = [latest, reading].map((by) => databaseTime(by, writtenAt)).find(isPossible) ?? latest.database;
  return written - Math.max(0, writtenAt - attempt.startedAt);
}
