import type { Candidate, Role, RoleTiers, Tier } from '../ports/index.js';
import { formatCandidate } from './effort.js';

export const ROLES: readonly Role[] = ['code', 'review', 'explore', 'plan'];
/** From the cheapest to the most capable. */
export const TIERS: readonly Tier[] = ['simple', 'normal', 'complex'];

export const isRole = (text: string): text is Role => (ROLES as readonly string[]).includes(text);
export const isTier = (text: string): text is Tier => (TIERS as readonly string[]).includes(text);
export const isReadOnly = (role: Role): boolean => role !== 'code';

export const tiersOf = (lists: RoleTiers): Tier[] => TIERS.filter((tier) => lists[tier]);

/** A role whose lists are all equal gets one agent, since there is nothing to choose. */
export function isCollapsed(lists: RoleTiers): boolean {
  const spell = (list: readonly Candidate[]): string => list.map(formatCandidate).join('\n');
  return tiersOf(lists).every((tier) => spell(lists[tier] ?? []) === spell(lists.complex));
}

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
