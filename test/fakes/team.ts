import { right } from 'fp-ts/lib/Either.js';
import { NO_TEAM } from '../../src/app/wording/team.js';
import type { Team, TeamStanding } from '../../src/ports/index.js';
import { fail } from '../../src/ports/problem.js';

const IDLE = { spent: 0, reserved: 0 };

export const standingOf = (member: string, changes: Partial<TeamStanding> = {}): TeamStanding => ({
  database: 'db.example:5432/sonata',
  member,
  resetsAt: Date.parse('2030-01-16'),
  team: IDLE,
  members: [{ name: member, ...IDLE }],
  unsent: 0,
  ...changes,
});

/** With no standing, a machine that has not joined. */
export class FakeTeam implements Team {
  url?: string;
  readonly asked: string[] = [];

  constructor(public current?: TeamStanding) {}

  async join(url: string, member: string) {
    this.url = url;
    return right((this.current = standingOf(member)));
  }

  async leave() {
    const unsent = this.current?.unsent ?? 0;
    this.current = undefined;
    return right({ unsent });
  }

  async standing(freshness: string) {
    this.asked.push(freshness);
    return right(this.current);
  }

  async setCap(cap: number | undefined, member?: string) {
    const was = this.current;
    if (!was) return fail('not-found', NO_TEAM);
    this.current =
      member === undefined
        ? { ...was, team: { ...was.team, cap } }
        : { ...was, members: was.members.map((each) => (each.name === member ? { ...each, cap } : each)) };
    return right(undefined);
  }

  async ledger() {
    return fail('unavailable', 'The fake team has no ledger.');
  }

  async projectName(folder: string) {
    return folder;
  }
}
