import { askClassifier } from '../../domain/classifier/ask-classifier.js';
import { taskIn } from '../../domain/classifier/decision.js';
import { formatAgentName } from '../../domain/config/agent-name.js';
import type { Surroundings } from '../../domain/config/surroundings.js';
import { isCollapsed } from '../../domain/config/tiers.js';
import type { Needs, RunOrder } from '../../ports/index.js';
import { candidatesFor } from './choose-candidates.js';

/** Gives an auto tier's run the tier that the classifier chooses for its task, and records the decision. */
export async function withClassifiedTier(
  ports: Needs<'classifier' | 'clock' | 'store'>,
  order: RunOrder,
  around: Surroundings,
  content: string,
): Promise<RunOrder> {
  const { id, role, project, session } = order;
  const { autoRoute: settings, tiers } = around.source.config;
  const lists = tiers[role];
  if (!settings || !lists || isCollapsed(lists)) return order;
  const task = taskIn({ messages: [{ role: 'user', content }] });
  const ruling = await askClassifier(ports, { settings, around, role, lists, task });
  const asker = { project, session, agent: id, role };
  await ports.store.recordDecision({ conversation: `${role} ${id}`, at: ports.clock.now(), ...asker, ...ruling });
  const chosen = candidatesFor({ tier: formatAgentName({ role, tier: ruling.tier }) }, around.source);
  return chosen._tag === 'Left' ? order : { ...order, tier: ruling.tier, candidates: chosen.right.candidates };
}
