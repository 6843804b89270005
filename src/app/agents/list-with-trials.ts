import { isLeft, right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { tiersOf } from '../../domain/config/tiers.js';
import { inTheirPlaces } from '../../domain/ranking/in-their-places.js';
import type { Config, Result } from '../../ports/index.js';
import { listAgents, type ObservedAgent } from './list-agents.js';
import { trialOutcomes, type TrialResultPorts } from './trial-outcomes.js';
import type { SuggestedList, TrialResults } from './trial-results.js';

export type ListingPorts = Parameters<typeof listAgents>[0] & TrialResultPorts;

export interface Listing {
  readonly agents: readonly ObservedAgent[];
  readonly trials?: TrialResults;
  readonly at: number;
}

const isListOf =
  (agent: ObservedAgent) =>
  ({ role, tier }: Pick<SuggestedList, 'role' | 'tier'>): boolean =>
    role === agent.role && tier === (agent.tier ?? tier);

function withOrder(config: Config, agent: ObservedAgent, order: readonly string[]): Config {
  const { role } = agent;
  const own = config.tiers[role];
  if (!own) return config;
  const lists = { ...own };
  for (const tier of tiersOf(own).filter((each) => isListOf(agent)({ role, tier: each }))) {
    const saved = own[tier] ?? [];
    const moved = order.flatMap((key) => saved.find((candidate) => formatCandidate(candidate) === key) ?? []);
    lists[tier] = inTheirPlaces(saved, moved);
  }
  return { ...config, tiers: { ...config.tiers, [role]: lists } };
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
  if (isLeft(loaded)) return loaded;
  const { config } = loaded.right;
  const trials = trialResults(config, outcomes.right);
  // A list gets one order to follow. Trials compare on the same tasks, so other advice neither rivals nor undoes theirs.
  const advised = agents.right.map((agent) => {
    if (!agent.advice) return agent;
    const afterwards = trialResults(withOrder(config, agent, agent.advice.order), outcomes.right);
    const isOverruled = [trials, afterwards].some((results) => results?.suggestions.some(isListOf(agent)));
    return isOverruled ? { ...agent, advice: undefined } : agent;
  });
  return right({ ...listing, agents: advised, trials });
}

/** For a script, which gets a list of agents: each with the results, and the orders suggested for its own lists. */
export const agentsWithTrials = ({ agents, trials }: Listing): readonly (ObservedAgent & Pick<Listing, 'trials'>)[] =>
  agents.map((agent) =>
    trials ? { ...agent, trials: { ...trials, suggestions: trials.suggestions.filter(isListOf(agent)) } } : agent,
  );
