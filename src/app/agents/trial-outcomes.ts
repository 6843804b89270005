import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Needs, Outcome, Repositories, Result } from '../../ports/index.js';

export type TrialResultPorts = Needs<'clock' | 'outcomes'> & { readonly repositories: Pick<Repositories, 'find'> };

/** None outside a repository. Git is asked only if the ledger holds a trial at all. */
export async function trialOutcomes(ports: TrialResultPorts, directory: string): Promise<Result<Outcome[]>> {
  const all = await ports.outcomes.list({ source: 'trial' });
  if (isLeft(all) || all.right.length === 0) return all;
  const found = await ports.repositories.find(directory);
  return right(isLeft(found) ? [] : all.right.filter(({ trial }) => trial?.repository === found.right.id));
}
