// Every machine's store. Until the machine joins a team, it only looks whether `team.json` is there.
import { right } from 'fp-ts/lib/Either.js';
import { isTeamAccount } from '../../domain/money/team-accounts.js';
import type { Outcomes, Store, TeamCaps } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { ignore, CurrentTeam } from './current-team.js';
import { capsOf } from './figures.js';

/** While `team.json` cannot be read there may be a cap, so calls ask for room, and are told of the file. */
const UNKNOWN_CAPS: TeamCaps = { member: '', teamCap: Number.MAX_SAFE_INTEGER };

export interface JoinableStore extends Required<Store> {
  readonly outcomes: Outcomes;
  readonly currentTeam: CurrentTeam;
  close(): Promise<void>;
}

export function createJoinableStore(paths: Pick<Paths, 'state'>): JoinableStore {
  const currentTeam = new CurrentTeam(paths);
  const { local } = currentTeam;
  return {
    ...local,
    currentTeam,
    outcomes: {
      record: async (outcome) => (await currentTeam.outcomes()).record(outcome),
      forget: async (which) => (await currentTeam.outcomes()).forget(which),
      list: async (filter) => (await currentTeam.outcomes()).list(filter),
    },
    async reserve(start, accounts, decide, patience) {
      const read = currentTeam.membership();
      if (read._tag === 'Right' && read.right)
        return (await currentTeam.loop(read.right)).store.reserve(start, accounts, decide, patience);
      if (read._tag === 'Right') return local.reserve(start, accounts, decide, patience);
      const { storeInTeam, unreachable } = await import('./team-store.js');
      return storeInTeam(local, unreachable(read.left)).reserve(start, accounts, decide, patience);
    },
    async settle(start, accounts, decide, patience) {
      const settled = await local.settle(start, accounts, decide, patience);
      const read = currentTeam.membership();
      if (settled._tag === 'Right' && read._tag === 'Right' && read.right)
        void currentTeam.loop(read.right).then((loop) => loop.settled(start.id), ignore);
      return settled;
    },
    async balances(accounts) {
      const read = accounts.some(isTeamAccount) ? currentTeam.membership() : right(undefined);
      if (read._tag === 'Left') return read;
      if (!read.right) return local.balances(accounts);
      return (await currentTeam.loop(read.right)).store.balances(accounts);
    },
    teamCaps() {
      const read = currentTeam.membership();
      if (read._tag === 'Left') return UNKNOWN_CAPS;
      return read.right && capsOf(currentTeam.seen(read.right), read.right.member);
    },
    followTeam: () => currentTeam.follow(),
    close: () => currentTeam.close(),
  };
}
