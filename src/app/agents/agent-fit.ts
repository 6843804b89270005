import { parseAgentName } from '../../domain/config/agent-name.js';
import { withoutEffort } from '../../domain/config/effort.js';
import { generatedAgents } from '../../domain/delegation/agents.js';
import { isReadOnly } from '../../domain/known/roles.js';
import type { Config } from '../../ports/index.js';
import { servedModels, type ServedModel } from './served-models.js';

/** The keys of `[claude]` that name an agent. */
export const AGENT_KEYS = {
  whenLimited: 'when_limited',
  explore: 'explore',
  generalPurpose: 'general_purpose',
} as const;

export type AgentUse = keyof typeof AGENT_KEYS;

/** The flag of `sonata init` that sets it. */
export const flagFor = (use: AgentUse): string => `--${AGENT_KEYS[use].replace('_', '-')}`;

/** Why the agent `name` of `config` cannot serve for `use`, if it cannot. */
export function agentFault(use: AgentUse, name: string, config: Config): string | undefined {
  const { role = '', tier } = parseAgentName(name) ?? {};
  // A role whose lists are all equal has one agent, which serves each of its tiers.
  const isServedTier = tier !== undefined && tier !== 'auto' && config.tiers[role]?.[tier];
  const agent = generatedAgents(config).find((each) => each.name === name || (isServedTier && each.name === role));
  if (!agent) return `this config has no agent ${name}`;
  if (agent.candidates.every(({ harnessOnly }) => harnessOnly))
    return `no model of ${name} has a gateway, so the router cannot serve it`;
  const outlastsClaude = ({ key, gateway }: ServedModel): boolean =>
    gateway.auth !== 'session' && agent.candidates.some((candidate) => withoutEffort(candidate.key) === key);
  if (use === 'whenLimited' && !servedModels(config).some(outlastsClaude))
    return `${name} runs only on Claude's own login, which has the same limit`;
  if (use === 'explore' && !isReadOnly(agent)) return `${name} can change files, and Explore is read-only`;
  return undefined;
}
