import { formatAgentName, type AgentName } from '../config/agent-name.js';
import { TIERS } from '../config/tiers.js';
import { isReadOnly, ROLES } from '../known/roles.js';

/** By tier, and within a tier read-only below writing. A collapsed or auto agent may run as complex. */
function rankOf(agent: AgentName): number {
  const { tier } = agent;
  const step = TIERS.indexOf(tier === undefined || tier === 'auto' ? 'complex' : tier);
  return 2 * step + (isReadOnly(agent) ? 0 : 1);
}

/** Every step goes down a finite order, so nesting ends. */
export function mayStart(caller: AgentName, callee: AgentName): boolean {
  // Doubt goes against the call: the caller counts as read-only, and the callee as one that writes.
  const target = { ...callee, writes: callee.writes ?? true };
  return rankOf(target) < rankOf(caller) && (isReadOnly(target) || !isReadOnly(caller));
}

const TIER_AGENTS = TIERS.flatMap((tier) => ROLES.map((role): AgentName => ({ role, tier })));

export const mayDelegate = (caller: AgentName): boolean => TIER_AGENTS.some((callee) => mayStart(caller, callee));

/** What a sonata agent is told when it may not start `callee`, which is undefined for any agent but sonata's. */
export function delegationRefusal(
  caller: AgentName,
  callee: AgentName | undefined,
  listAgents: () => readonly AgentName[],
): string | undefined {
  if (callee && mayStart(caller, callee)) return undefined;
  const target = callee ? formatAgentName(callee) : "an agent that is not one of sonata's";
  const below = listAgents()
    .filter((agent) => mayStart(caller, agent))
    .map(formatAgentName);
  const choice = below.length > 0 ? `, or give a part of it to one of these: ${below.join(', ')}` : '';
  return `${formatAgentName(caller)} may not start ${target}. Do the work yourself${choice}.`;
}
