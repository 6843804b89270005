import { adviceInWords } from '../../../app/agents/advice-words.js';
import { creditOf } from '../../../app/agents/agent-listing.js';
import type { AdoptedOrders, EditedAgents } from '../../../app/agents/edit-agents.js';
import type { ObservedAgent } from '../../../app/agents/list-agents.js';
import type { Listing } from '../../../app/agents/list-with-trials.js';
import type { PassRecord } from '../../../app/agents/pass-record.js';
import { passedInWords, sourcesInWords } from '../../../app/agents/pass-words.js';
import type { Synced } from '../../../app/agents/sync.js';
import type { SyncedAgent } from '../../../app/agents/sync-agents.js';
import { OBSERVED_DAYS, type TrackRecord } from '../../../app/agents/track-record.js';
import { candidateTable } from '../../../app/wording/candidates.js';
import { ORDERS_STAND } from '../../../app/wording/trials.js';
import { costInWords, count, percent } from '../../../app/wording/words.js';
import { MILLION_SUFFIX } from '../../../domain/config/agent-name.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';
import { ordersView, trialResultsView } from './trial-results.js';

const NO_TIERS = 'The config has no tiers, so there are no agents. Add a table such as [tiers.code].';

function passesLine(record: PassRecord): string {
  const passed = `${passedInWords(record)} (${sourcesInWords(record)})`;
  if (!record.perPassedTask) return passed;
  const { pricedUsd, coveredUsd, unpricedTokens } = record.perPassedTask;
  return `${passed}, ${costInWords(pricedUsd, coveredUsd, unpricedTokens) || formatUsd(0)} per passed task`;
}

function callsLine(record: TrackRecord): string {
  const { calls, tasks, pricedUsdPerTask, coveredUsdPerTask, latencyMs, cacheHitRate, failureRate } = record;
  const cost = costInWords(pricedUsdPerTask ?? 0, coveredUsdPerTask ?? 0, 0) || formatUsd(0);
  const figures = [
    tasks > 0 && `${cost} per task (${count(tasks, 'task')})`,
    latencyMs !== undefined && `${(latencyMs / 1000).toFixed(1)} s per call`,
    cacheHitRate !== undefined && `${percent(cacheHitRate)} cached`,
    failureRate !== undefined && `${percent(failureRate)} failed`,
  ];
  return `${figures.filter(Boolean).join(', ')} (${count(calls, 'call')})`;
}

const recordLines = (record: TrackRecord, role: string): string[] =>
  [
    ...(record.passes ?? []).filter((each) => each.role === role).map(passesLine),
    ...(record.calls > 0 ? [callsLine(record)] : []),
  ].map((line, index) => (index === 0 ? 'yours: ' : '').padStart(14) + line);

export function agentsView(agents: readonly ObservedAgent[], { paint }: Terminal): string {
  if (agents.length === 0) return NO_TIERS;
  const credit = creditOf(agents);
  const { rows, alignRight } = candidateTable(agents);
  const lines = columns(rows, { indent: 4, alignRight }).split('\n');
  const listing = agents.flatMap(({ name, role, alias, candidates, contradictions = [], advice }) => [
    paint('bold', name) + (alias.endsWith(MILLION_SUFFIX) ? `  ${MILLION_SUFFIX}` : ''),
    ...candidates.flatMap(({ observed }) => [
      ...lines.splice(0, 1),
      ...(observed ? recordLines(observed, role).map((line) => paint('dim', line)) : []),
    ]),
    ...contradictions.map(({ message }) => paint('yellow', `    ! ${message}`)),
    ...(advice
      ? [
          paint(
            advice.basis === 'ledger' ? 'yellow' : 'dim',
            `    ${advice.basis === 'ledger' ? '!' : ' '} ${adviceInWords(advice)}`,
          ),
          `      To save that: ${advice.command}`,
        ]
      : []),
  ]);
  const problem = agents[0]?.ledgerProblem;
  const notes = [
    credit,
    agents.some(({ candidates }) => candidates.some(({ observed }) => observed)) &&
      `"yours" is from this machine's ledger, over the past ${OBSERVED_DAYS} days.`,
    problem && `Your own figures are left out. ${problem}`,
  ].flatMap((note) => (note ? paint('dim', note) : []));
  return [...listing, ...(notes.length > 0 ? ['', ...notes] : [])].join('\n');
}

export const listingView = ({ agents, trials, at }: Listing, terminal: Terminal): string =>
  [agentsView(agents, terminal), ...(trials ? [trialResultsView(trials, at, terminal)] : [])].join('\n\n');

export const adoptedView = ({ adopted, synced }: AdoptedOrders, terminal: Terminal): string =>
  synced ? ['Wrote these orders:', ordersView(adopted), syncView(synced, terminal)].join('\n') : ORDERS_STAND;

export function editedView({ agents, isChanged, dropped = [], synced }: EditedAgents, terminal: Terminal): string {
  if (!synced) return agentsView(agents, terminal);
  const gone = dropped.length > 0 ? ` Dropped ${dropped.join(', ')}.` : '';
  return `${isChanged ? 'Wrote the changed lists.' : 'No list changed.'}${gone}\n${syncView(synced, terminal)}`;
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
