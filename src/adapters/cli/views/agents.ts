import type { SyncedAgent } from '../../../app/sync-agents.js';
import type { Synced } from '../../../app/sync.js';
import type { RankedCandidate, TierAgent } from '../../../domain/agents.js';
import { MILLION_SUFFIX } from '../../../domain/tiers.js';
import { columns } from '../table.js';
import type { Terminal } from '../terminal.js';

const NO_TIERS = 'The config has no tiers, so there are no agents. Add a table such as [tiers.code].';

const compact = new Intl.NumberFormat('en', {
  notation: 'compact',
  maximumSignificantDigits: 3,
  roundingMode: 'floor',
});

const candidateRow = ({ key, route, contextWindow, harnessOnly }: RankedCandidate, index: number): string[] => [
  `${index + 1}. ${key}`,
  route,
  contextWindow === undefined ? 'window unknown' : compact.format(contextWindow),
  harnessOnly ? 'harness only' : '',
];

export function agentsView(agents: readonly TierAgent[], { paint }: Terminal): string {
  if (agents.length === 0) return NO_TIERS;
  // One table for all agents, so that their columns line up.
  const rows = agents.flatMap(({ candidates }) => candidates.map(candidateRow));
  const lines = columns(rows, { indent: 4 }).split('\n');
  return agents
    .flatMap(({ name, alias, candidates }) => [
      paint('bold', name) + (alias.endsWith(MILLION_SUFFIX) ? `  ${MILLION_SUFFIX}` : ''),
      ...lines.splice(0, candidates.length),
    ])
    .join('\n');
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
