import { tierAgents } from '../../domain/delegation/agents.js';
import type { Config } from '../../ports/index.js';

/** A task that suits any repository and changes nothing, for the cheapest agent that fits it. */
export function firstPrompt(config: Config): string {
  const agents = tierAgents(config);
  const agent = agents.find(({ role }) => role === 'explore') ?? agents[0];
  return `Use the ${agent?.name ?? 'sonata'} agent to say what this project does.`;
}
