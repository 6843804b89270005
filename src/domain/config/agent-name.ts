import type { Tier } from '../../ports/index.js';
import type { InRole } from '../known/roles.js';
import { isTier, TIERS } from './tiers.js';

/** An agent is named `<role>`, `<role>-<tier>` or `<role>-auto`. */
export interface AgentName extends InRole {
  readonly tier?: Tier | 'auto';
}

export const formatAgentName = ({ role, tier }: AgentName): string => (tier ? `${role}-${tier}` : role);

/** Claude Code takes `Code Simple` for `code-simple` when no agent has that very name. */
export const loosely = (name = ''): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** Claude Code's own agents, what Windows takes for devices, and a key that every object has. */
const TAKEN = 'claude(-.*)?|fork|general-?purpose|statusline-?setup|con|prn|aux|nul|(com|lpt)\\d|constructor';

/** Each is a pattern that a role's name starts with, and the refusal of a name that does not. */
export const ROLE_NAME_RULES: readonly (readonly [pattern: string, refusal: string])[] = [
  [
    '(?=.{1,40}$)[a-z][a-z0-9]*(-[a-z0-9]+)*$',
    'must be up to 40 small letters and digits, a letter first, with single hyphens between words, such as "api-docs". Rename it.',
  ],
  [
    `(?!(.*-)?(${TIERS.join('|')}|auto)$)`,
    'ends in the name of a tier, as the names of agents do, which are <role>-<tier>. Rename it.',
  ],
  [`(?!(${TAKEN})$)`, 'is a name that Claude Code or the system keeps for itself. Rename it.'],
];

const ROLE_NAME = new RegExp(`^${ROLE_NAME_RULES.map(([pattern]) => `(?=${pattern})`).join('')}`);

export const isRoleName = (text: string): boolean => ROLE_NAME.test(text);

/** Goes by the form of the name. Only a config says whether there is such a role. */
export function parseAgentName(name: string): AgentName | undefined {
  if (isRoleName(name)) return { role: name };
  const at = name.lastIndexOf('-');
  const [role, tier] = [name.slice(0, Math.max(at, 0)), name.slice(at + 1)];
  return isRoleName(role) && (tier === 'auto' || isTier(tier)) ? { role, tier } : undefined;
}

export const ALIAS_PREFIX = 'sonata-';
/** Every name with it is Claude's, those yet to come included, so no config can take the main conversation. */
export const CLAUDE_PREFIX = 'claude-';
/** Ends a model name to tell Claude Code that it holds a million tokens. */
export const MILLION_SUFFIX = '[1m]';

export const aliasOf = (agent: AgentName): string => ALIAS_PREFIX + formatAgentName(agent);
