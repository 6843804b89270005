import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { listAgents, type ObservedAgent } from './list-agents.js';
import { trialOutcomes, type TrialResultPorts } from './trial-outcomes.js';
import type { TrialResults } from './trial-results.js';

export type ListingPorts = Parameters<typeof listAgents>[0] & TrialResultPorts;

export interface Listing {
  readonly agents: readonly ObservedAgent[];
  readonly trials?: TrialResults;
  readonly at: number;
}

export async function listWithTrials(ports: ListingPorts, directory: string): Promise<Result<Listing>> {
  const agents = await listAgents(ports, directory);
  if (isLeft(agents)) return agents;
  const listing = { agents: agents.right, at: ports.clock.now() };
  // The agents already say why the ledger cannot be used, and a locked one would be waited for again.
  if (agents.right.some(({ ledgerProblem }) => ledgerProblem)) return right(listing);
  const outcomes = await trialOutcomes(ports, directory);
  if (isLeft(outcomes) || outcomes.right.length === 0) return right(listing);
  const { trialResults } = await import('./trial-results.js');
  const loaded = await ports.configFiles.forDirectory(directory);
  return isLeft(loaded) ? loaded : right({ ...listing, trials: trialResults(loaded.right.config, outcomes.right) });
}

/** For a script, which gets a list of agents: each with the results, and the orders suggested for its own lists. */
export const agentsWithTrials = ({ agents, trials }: Listing): readonly (ObservedAgent & Pick<Listing, 'trials'>)[] =>
  agents.map((agent) => {
    if (!trials) return agent;
    const own = trials.suggestions.filter(({ role, tier }) => role === agent.role && tier === (agent.tier ?? tier));
    return { ...agent, trials: { ...trials, suggestions: own } };
  });
