import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunSummary } from '../../../app/dispatch/summary.js';
import type { Now } from '../../../app/reports/report-now.js';
import { isBusy, type AgentNode, type ModelShare } from '../../../app/reports/session-trees.js';
import { agentName, compact, count, duration, shortId, tokensIn } from '../../../app/wording/words.js';
import { formatCandidate } from '../../../domain/config/effort.js';
import type { UsageTotals } from '../../../domain/money/usage-totals.js';
import { ago, Candidate, Cost, NOTHING, Table } from './parts.js';
import { needsUser, stateInWords, StatePill } from './runs.js';

const AGENTS_SHOWN = 10;
const DEEPEST_INDENT = 6;
const OPEN_WITHIN_MS = 600_000;

interface Moment {
  readonly running: readonly RunSummary[];
  readonly now: number;
}

/** An agent's figures stand beside a model only when they are all that model's. Otherwise each model gets a row. */
const modelRowsOf = ({ models, agentsBelow }: AgentNode): readonly ModelShare[] =>
  models.length > 1 || agentsBelow > 0 || models[0]?.isJudge ? models : [];

const Model = ({ model, effort }: Pick<ModelShare, 'model' | 'effort'>): VNode =>
  model ? <Candidate name={formatCandidate({ key: model, effort })} /> : NOTHING;

function Figures({ totals }: { readonly totals: UsageTotals }): VNode {
  const hasCalls = totals.requests + totals.failedAttempts > 0;
  return (
    <>
      <td class="wide">{hasCalls ? totals.requests : NOTHING}</td>
      <td>{hasCalls ? `${compact(tokensIn(totals))} / ${compact(totals.outputTokens)}` : NOTHING}</td>
      <td>{hasCalls ? <Cost {...totals} /> : NOTHING}</td>
    </>
  );
}

const ModelRow = ({ share, depth }: { readonly share: ModelShare; readonly depth: number }): VNode => (
  <tr class="part faint" style={{ '--depth': Math.min(depth, DEEPEST_INDENT) }}>
    <td class="wide" />
    <td class="text">
      <Model {...share} /> {share.isJudge && <span class="pill">judge</span>}
    </td>
    <Figures totals={share.totals} />
    <td class="wide" />
  </tr>
);

function AgentRow({
  agent,
  above,
  hasBusyChild,
  running,
  now,
}: Moment & {
  readonly agent: AgentNode;
  readonly above: readonly AgentNode[];
  readonly hasBusyChild: boolean;
}): VNode {
  const { id, depth, alias, tier, route, callingSince, lastAt, totals, agentsBelow } = agent;
  const fromParent = above.slice(above.findLastIndex((other) => other.depth < depth));
  const rise = { '--rise': fromParent.length, '--parts': fromParent.flatMap(modelRowsOf).length };
  const isSum = agentsBelow + modelRowsOf(agent).length > 0;
  const run = running.find((each) => each.id === id);
  const between = [
    run && stateInWords(run.state),
    hasBusyChild && 'waits for agents',
    agent.isRunningTool && `running a tool ${duration(now - lastAt)}`,
  ].find((words) => typeof words === 'string');
  const state = callingSince === undefined ? between : `in flight ${duration(now - callingSince)}`;
  const tone = run && needsUser(run) ? 'warn' : 'good';
  return (
    <tr style={{ '--depth': Math.min(depth, DEEPEST_INDENT), ...rise }}>
      <th scope="row" title={id}>
        <span class={depth > 0 ? 'branch nested' : 'branch'}>
          <span class={state ? `dot busy ${tone}` : 'dot'} />
          {depth > 0 && <span class="unseen">Level {depth + 1}: </span>}
          {alias === undefined ? 'Claude agent' : agentName(alias)}
          {route === 'auto' && <span class="pill">{tier}</span>}
          {route === 'dispatch' && <span class="pill">run</span>}
          {id === '' ? <span class="pill">main</span> : <span class="id faint">{shortId(id)}</span>}
        </span>
      </th>
      <td class="text">
        {isSum ? (
          <span class="faint">{agentsBelow > 0 ? `in all, with ${count(agentsBelow, 'agent')}` : 'in all'}</span>
        ) : (
          <Model {...(agent.models[0] ?? agent)} />
        )}
      </td>
      <Figures totals={totals} />
      <td class={state ? `toned ${tone}` : 'faint'}>{state ?? (lastAt > 0 && ago(lastAt, now))}</td>
    </tr>
  );
}

export function Session({
  tree,
  projectName,
  isFirst,
  running,
  now,
}: Moment & {
  readonly tree: Now['sessions'][number];
  readonly projectName: string;
  readonly isFirst: boolean;
}): VNode {
  const { session, project, inFlight, lastAt, totals, agents, agentCount } = tree;
  const [chosen, setChosen] = useState<boolean>();
  const [showsAll, setShowsAll] = useState(false);
  const works = (agent: AgentNode): boolean => isBusy(agent) || running.some((run) => run.id === agent.id);
  const lastBusy = agents.findLastIndex(works);
  const hasBusyChild = ({ depth }: AgentNode, row: number): boolean =>
    row < lastBusy && (agents.slice(row + 1).find((below) => below.depth <= depth || works(below))?.depth ?? 0) > depth;
  const waiting = running.find((run) => needsUser(run) && agents.some(({ id }) => id === run.id));
  const isOpen = chosen ?? (isFirst || lastBusy >= 0 || now - lastAt < OPEN_WITHIN_MS);
  const shown = showsAll ? agents : agents.slice(0, Math.max(AGENTS_SHOWN, lastBusy + 1));
  return (
    <details open={isOpen} onToggle={({ currentTarget: { open } }) => open !== isOpen && setChosen(open)}>
      <summary>
        <span class="grow">
          <strong title={project}>{projectName}</strong>{' '}
          <span class="faint">
            {session === undefined ? 'outside a session' : shortId(session)} · {count(agentCount, 'agent')}
          </span>
        </span>
        {waiting && <StatePill state={waiting.state} />}
        {!waiting && lastBusy >= 0 && (
          <span class="pill good">{inFlight > 0 ? `${inFlight} in flight` : 'at work'}</span>
        )}
        {lastBusy < 0 && <span class="faint">{ago(lastAt, now)}</span>}
        <Cost {...totals} />
      </summary>
      {isOpen && (
        <Table label={`Agents in ${projectName}`}>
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
              <Fragment key={agent.id}>
                <AgentRow
                  agent={agent}
                  above={shown.slice(0, row)}
                  hasBusyChild={hasBusyChild(agent, row)}
                  running={running}
                  now={now}
                />
                {modelRowsOf(agent).map((share, index) => (
                  <ModelRow key={index} share={share} depth={agent.depth} />
                ))}
              </Fragment>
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
