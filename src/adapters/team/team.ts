import { right } from 'fp-ts/lib/Either.js';
import { NO_TEAM } from '../../app/wording/team.js';
import type { Team } from '../../ports/index.js';
import { fail, type Result } from '../../ports/problem.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import type { CurrentTeam } from './current-team.js';
import type { Member } from './member.js';
import { membershipFile, type Membership } from './membership.js';

const NOT_JOINED = fail('not-found', NO_TEAM);

/** Loads the rest only to join, or on a machine that has joined. */
export function createTeam(
  paths: Pick<Paths, 'state'>,
  currentTeam: () => Promise<CurrentTeam>,
): Team & { close(): Promise<void> } {
  const file = membershipFile(statePath(paths, 'team'));
  let loading: Promise<Member> | undefined;
  const load = (): Promise<Member> =>
    (loading ??= import('./member.js').then(async ({ Member }) => new Member(await currentTeam())));

  async function joined<A>(
    work: (member: Member, membership: Membership) => Promise<Result<A>>,
    otherwise: Result<A> = NOT_JOINED,
  ): Promise<Result<A>> {
    const read = file.read();
    if (read._tag === 'Left') return read;
    return read.right ? work(await load(), read.right) : otherwise;
  }

  return {
    join: async (url, name) => (await load()).join(url, name),
    async leave() {
      if (file.read()._tag === 'Right') return joined((member, membership) => member.leave(membership));
      const removed = await file.remove();
      return removed._tag === 'Left' ? removed : right({});
    },
    standing: (freshness) => joined((member, membership) => member.standing(membership, freshness), right(undefined)),
    setCap: (amount, name) => joined((member, membership) => member.setCap(membership, amount, name)),
    ledger: () => joined((member, membership) => member.ledger(membership)),
    projectName: async (folder) => (await import('./project-name.js')).projectName(folder),
    close: async () => (await loading)?.close(),
  };
}
