import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunSummary } from '../../../app/dispatch/summary.js';
import type { Now } from '../../../app/reports/report-now.js';
import type { AgentNode } from '../../../app/reports/session-trees.js';
import { agentName, compact, count, duration, tokensIn } from '../../../app/wording/words.js';
import { ago, Candidate, Cost, folderName, NOTHING, Table } from './parts.js';

const AGENTS_SHOWN = 10;
const DEEPEST_INDENT = 6;
const OPEN_WITHIN_MS = 600_000;

interface Moment {
  readonly running: readonly RunSummary[];
  readonly now: number;
}

function AgentRow({
  agent,
  rowsBelowParent,
  running,
  now,
}: Moment & { readonly agent: AgentNode; readonly rowsBelowParent: number }): VNode {
  const { id, depth, alias, tier, route, model, effort, callingSince, lastAt, totals } = agent;
  const run = running.find((each) => each.id === id);
  const state = callingSince === undefined ? run?.state.toLowerCase() : `in flight ${duration(now - callingSince)}`;
  const hasCalls = totals.requests + totals.failedAttempts > 0;
  const tone = run && run.state !== 'RUNNING' ? 'warn' : 'good';
  return (
    <tr style={{ '--depth': Math.min(depth, DEEPEST_INDENT), '--rise': rowsBelowParent }}>
      <th scope="row" title={id}>
        <span class={depth > 0 ? 'branch nested' : 'branch'}>
          <span class={state ? `dot busy ${tone}` : 'dot'} />
          {depth > 0 && <span class="unseen">Level {depth + 1}: </span>}
          {alias === undefined ? 'Claude agent' : agentName(alias)}
          {route === 'auto' && <span class="pill">{tier}</span>}
          {route === 'dispatch' && <span class="pill">run</span>}
          {id === '' && <span class="pill">main</span>}
        </span>
      </th>
      <td class="text">{model ? <Candidate name={effort ? `${model}@${effort}` : model} /> : NOTHING}</td>
      <td class="wide">{hasCalls ? totals.requests : NOTHING}</td>
      <td>{hasCalls ? `${compact(tokensIn(totals))} / ${compact(totals.outputTokens)}` : NOTHING}</td>
      <td>{hasCalls ? <Cost {...totals} /> : NOTHING}</td>
      <td class={state ? `toned ${tone}` : 'faint'}>{state ?? (lastAt > 0 && ago(lastAt, now))}</td>
    </tr>
  );
}

export function Session({
  tree,
  isFirst,
  running,
  now,
}: Moment & { readonly tree: Now['sessions'][number]; readonly isFirst: boolean }): VNode {
  const { session, project, inFlight, lastAt, totals, agents, agentCount } = tree;
  const [chosen, setChosen] = useState<boolean>();
  const [showsAll, setShowsAll] = useState(false);
  const isOpen = chosen ?? (isFirst || inFlight > 0 || now - lastAt < OPEN_WITHIN_MS);
  const lastBusy = agents.findLastIndex(
    ({ id, callingSince }) => callingSince !== undefined || running.some((run) => run.id === id),
  );
  const shown = showsAll ? agents : agents.slice(0, Math.max(AGENTS_SHOWN, lastBusy + 1));
  const name = project === undefined ? 'No project' : folderName(project);
  return (
    <details open={isOpen} onToggle={({ currentTarget: { open } }) => open !== isOpen && setChosen(open)}>
      <summary>
        <span class="grow">
          <strong title={project}>{name}</strong>{' '}
          <span class="faint">
            {session?.slice(0, 8) ?? 'outside a session'} · {count(agentCount, 'agent')}
          </span>
        </span>
        {inFlight > 0 ? (
          <span class="pill good">{inFlight} in flight</span>
        ) : (
          <span class="faint">{ago(lastAt, now)}</span>
        )}
        <Cost {...totals} />
      </summary>
      {isOpen && (
        <Table label={`Agents in ${name}`}>
          <thead class="tree">
            <tr>
              <th>Agent</th>
              <th class="text">Model</th>
              <th class="wide">Calls</th>
              <th>Tokens in / out</th>
              <th>Cost</th>
              <th>Last call</th>
            </tr>
          </thead>
          <tbody class="tree">
            {shown.map((agent, row) => (
              <AgentRow
                key={agent.id}
                agent={agent}
                rowsBelowParent={row - shown.slice(0, row).findLastIndex(({ depth }) => depth < agent.depth)}
                running={running}
                now={now}
              />
            ))}
          </tbody>
        </Table>
      )}
      {(showsAll || shown.length < agents.length) && (
        <button class="quiet more" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show ${agents.length - shown.length} earlier`}
        </button>
      )}
    </details>
  );
}
