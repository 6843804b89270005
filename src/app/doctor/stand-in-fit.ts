import { parseAgentName } from '../../domain/config/agent-name.js';
import { generatedAgents } from '../../domain/delegation/agents.js';
import { isReadOnly } from '../../domain/known/roles.js';
import type { Config } from '../../ports/index.js';

/** The keys of `[claude]` that name an agent. */
export const STAND_IN_KEYS = {
  whenLimited: 'when_limited',
  explore: 'explore',
  generalPurpose: 'general_purpose',
} as const;

export type StandIn = keyof typeof STAND_IN_KEYS;

/** Why the agent `name` of `config` cannot serve for `use`, if it cannot. */
export function standInFault(use: StandIn, name: string, config: Config): string | undefined {
  const agents = generatedAgents(config);
  // A role whose lists are all equal has one agent, which stands for each tier.
  const agent = agents.find((each) => each.name === name || each.name === parseAgentName(name)?.role);
  if (!agent) return `this config has no agent ${name}`;
  if (agent.candidates.every(({ harnessOnly }) => harnessOnly))
    return `no model of ${name} has a gateway, so the router cannot serve it`;
  if (use === 'explore' && !isReadOnly(agent.role)) return `${name} can change files, and Explore is read-only`;
  return undefined;
}
