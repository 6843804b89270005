import type { Role, Tier } from '../../ports/index.js';
import { isRole } from '../known/roles.js';
import { isTier } from './tiers.js';

/** An agent is named `<role>`, `<role>-<tier>` or `<role>-auto`. */
export interface AgentName {
  readonly role: Role;
  readonly tier?: Tier | 'auto';
}

export const formatAgentName = ({ role, tier }: AgentName): string => (tier ? `${role}-${tier}` : role);

export function parseAgentName(name: string): AgentName | undefined {
  const [role = '', tier, ...rest] = name.split('-');
  if (!isRole(role) || rest.length > 0) return undefined;
  if (tier === undefined) return { role };
  return tier === 'auto' || isTier(tier) ? { role, tier } : undefined;
}

export const ALIAS_PREFIX = 'sonata-';
/** Every name with it is Claude's, those yet to come included, so no config can take the main conversation. */
export const CLAUDE_PREFIX = 'claude-';
/** Ends a model name to tell Claude Code that it holds a million tokens. */
export const MILLION_SUFFIX = '[1m]';

export const aliasOf = (agent: AgentName): string => ALIAS_PREFIX + formatAgentName(agent);
