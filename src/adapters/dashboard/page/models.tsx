import type { VNode } from 'preact';
import type { ObservedAgent } from '../../../app/agents/list-agents.js';
import { adviceInWords } from '../../../app/agents/advice-words.js';
import type { Models } from '../../../app/reports/report-models.js';
import { CandidateTable, rowsOf, type Row } from './candidates.js';
import { Chart } from './chart.js';
import { useChoice } from './choices.js';
import { inProject, useReport } from './connection.js';
import { drawFrontier, type Plotted } from './frontier-chart.js';
import { Card, Choice, Empty, Loaded, Notice, Places } from './parts.js';
import { SavingCommand } from './saving-command.js';
import { Trials } from './trials.js';

/** A log axis has no place for what is free. */
function plotted(
  { key, score, costPerTaskUsd, isEstimated, isKnee }: Row,
  agent: ObservedAgent | undefined,
): Plotted[] {
  if (score === undefined || !costPerTaskUsd) return [];
  const index = agent?.candidates.findIndex((candidate) => candidate.key === key) ?? -1;
  return [
    { name: isEstimated ? `~${key}` : key, score, costPerTaskUsd, isKnee, place: index < 0 ? undefined : index + 1 },
  ];
}

interface OrderProps {
  readonly agent: ObservedAgent;
  readonly isChosen: boolean;
  readonly onChoose: () => void;
}

function Order({ agent: { name, candidates, contradictions = [], advice }, isChosen, onChoose }: OrderProps): VNode {
  return (
    <div class="order">
      <label>
        <input type="radio" name="tier" checked={isChosen} onChange={onChoose} />
        <strong>{name}</strong>
      </label>
      <Places candidates={candidates} />
      {contradictions.map(({ message }) => (
        <Notice key={message} tone="warn">
          {message}
        </Notice>
      ))}
      {advice && (
        <>
          <p>{adviceInWords(advice)}</p>
          <SavingCommand command={advice.command} />
        </>
      )}
    </div>
  );
}

function Comparison({ models }: { readonly models: Models }): VNode {
  const { config, agents, ranking, credit, trials, at } = models;
  const [name, setName] = useChoice(
    'tier',
    agents.map((each) => each.name),
  );
  const agent = agents.find((each) => each.name === name) ?? agents[0];
  const rows = rowsOf(models);
  const points = rows.flatMap((row) => plotted(row, agent));
  const chooseRole = (role: string): void => setName(agents.find((each) => each.role === role)?.name ?? '');
  return (
    <>
      <div class="toolbar">
        <p class="faint">
          From {config}. To change an order: <code class="command">{inProject('sonata agents')}</code>
        </p>
      </div>
      {agent?.ledgerProblem && <Notice tone="bad">{agent.ledgerProblem}</Notice>}
      <div class="split even">
        <Card
          title="Score against cost"
          aside={
            points.length > 0 && (
              <ul class="legend">
                <li class="frontier">frontier</li>
                {ranking.knee && <li class="knee">knee</li>}
                {agent && <li class="place">place in {agent.name}</li>}
              </ul>
            )
          }
        >
          {points.length > 0 ? (
            <Chart
              label="Score against cost per task. The table of candidates has its figures."
              data={{ points, frontier: ranking.frontier }}
              draw={drawFrontier}
            />
          ) : (
            <Empty title="No scores to plot">
              {credit
                ? 'The benchmark has a score and a cost for none of these models.'
                : 'Run `sonata catalog update` to fetch benchmark scores. It needs no key.'}
            </Empty>
          )}
          {credit && <p class="credit faint">{credit}</p>}
        </Card>
        <Card
          title="Tiers"
          aside={
            agent && (
              <Choice
                label="Role"
                options={[...new Set(agents.map(({ role }) => role))]}
                value={agent.role}
                onChange={chooseRole}
              />
            )
          }
        >
          {!agent && <Empty>{`The config has no tiers. \`${inProject('sonata init')}\` proposes them.`}</Empty>}
          {agents
            .filter(({ role }) => role === agent?.role)
            .map((each) => (
              <Order key={each.name} agent={each} isChosen={each === agent} onChoose={() => setName(each.name)} />
            ))}
        </Card>
      </div>
      {trials && (
        <Trials trials={trials} agents={agents} now={at} order={agent?.candidates.map(({ key }) => key) ?? []} />
      )}
      {rows.length > 0 && <CandidateTable rows={rows} />}
    </>
  );
}

export const ModelsView = (): VNode => (
  <Loaded reading={useReport('models')}>{(models) => <Comparison models={models} />}</Loaded>
);
