import type { EditedAgents } from '../../../app/edit-agents.js';
import type { SyncedAgent } from '../../../app/sync-agents.js';
import type { Synced } from '../../../app/sync.js';
import { creditOf, type ListedAgent } from '../../../domain/agent-listing.js';
import { MILLION_SUFFIX } from '../../../domain/tiers.js';
import { columns } from '../table.js';
import type { Terminal } from '../terminal.js';
import { candidateTable } from './candidates.js';

const NO_TIERS = 'The config has no tiers, so there are no agents. Add a table such as [tiers.code].';

export function agentsView(agents: readonly ListedAgent[], { paint }: Terminal): string {
  if (agents.length === 0) return NO_TIERS;
  const credit = creditOf(agents);
  const { rows, alignRight } = candidateTable(agents, { hasScores: credit !== undefined });
  const lines = columns(rows, { indent: 4, alignRight }).split('\n');
  const listing = agents.flatMap(({ name, alias, candidates }) => [
    paint('bold', name) + (alias.endsWith(MILLION_SUFFIX) ? `  ${MILLION_SUFFIX}` : ''),
    ...lines.splice(0, candidates.length),
  ]);
  return [...listing, ...(credit === undefined ? [] : ['', paint('dim', credit)])].join('\n');
}

export function editedView({ agents, isChanged, synced }: EditedAgents, terminal: Terminal): string {
  if (!synced) return agentsView(agents, terminal);
  return `${isChanged ? 'Wrote the changed lists.' : 'No list changed.'}\n${syncView(synced, terminal)}`;
}

function outcomeOf({ outcome, path }: SyncedAgent, { paint }: Terminal): string {
  if (outcome === 'hand-written') return paint('yellow', `left alone: ${path} is not sonata's`);
  if (outcome === 'stale') return paint('yellow', 'stale: `sonata sync --prune` deletes it');
  return paint(outcome === 'unchanged' ? 'dim' : 'green', outcome);
}

export function syncView({ config, folder, agents, updatedSettings, isRouted }: Synced, terminal: Terminal): string {
  const rows = agents.map((agent) => [agent.name, outcomeOf(agent, terminal)]);
  return [
    ...(rows.length > 0 ? [`Agents in ${folder}, from ${config}:`, columns(rows, { indent: 2 })] : [NO_TIERS]),
    ...updatedSettings.map((file) => `Updated routing in ${file}.`),
    ...(isRouted ? [] : ['Routing is off here. Run `sonata route on`, or start a session with `sonata code`.']),
  ].join('\n');
}
