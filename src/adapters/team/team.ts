import { right } from 'fp-ts/lib/Either.js';
import type { Result, Team } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

const notJoined = (): Promise<Result<never>> =>
  Promise.resolve(fail('not-found', 'This machine is in no team. Join one with `sonata team join --as NAME`.'));

export const createTeam = (): Team => ({
  join: notJoined,
  leave: notJoined,
  standing: () => Promise.resolve(right(undefined)),
  setCap: notJoined,
  ledger: notJoined,
  projectName: async (folder) => (await import('./project-name.js')).projectName(folder),
});
