import type { VNode } from 'preact';
import type { ListedAgent } from '../../../app/agents/agent-listing.js';
import type { TrialResults } from '../../../app/agents/trial-results.js';
import { SOLVED_HEADINGS, solvedCells } from '../../../app/agents/trial-table.js';
import { ORDERS_STAND, TASKS_DIFFER, TRIALS_TITLE } from '../../../app/wording/trials.js';
import { duration } from '../../../app/wording/words.js';
import type { ListedCandidate } from '../../../ports/index.js';
import { Chart } from './chart.js';
import { drawFrontier } from './frontier-chart.js';
import { ago, Candidate, Card, Cost, Empty, NOTHING, Places, Table } from './parts.js';
import { SavingCommand } from './saving-command.js';

interface TrialsProps {
  readonly trials: TrialResults;
  readonly agents: readonly ListedAgent[];
  readonly now: number;
  /** The chosen tier's keys. */
  readonly order: readonly string[];
}

function SolvedAgainstCost({ trials, order }: Pick<TrialsProps, 'trials' | 'order'>): VNode {
  const points = trials.candidates.flatMap(({ key, solved, tasks, interval, costPerTaskUsd, isOnFrontier }) => {
    if (!costPerTaskUsd) return [];
    const place = order.includes(key) ? order.indexOf(key) + 1 : undefined;
    const scores = { score: (100 * solved) / tasks, low: 100 * interval.low, high: 100 * interval.high };
    return { name: key, ...scores, costPerTaskUsd, place, isOnFrontier, isKnee: false };
  });
  const frontier = points.filter((point) => point.isOnFrontier).sort((a, b) => a.costPerTaskUsd - b.costPerTaskUsd);
  return (
    <Card
      title="Solved against cost"
      aside={
        frontier.length > 1 && (
          <ul class="legend">
            <li class="frontier">frontier</li>
          </ul>
        )
      }
    >
      {points.length > 0 ? (
        <Chart
          label="Share of trial tasks solved against cost per task. The table of trials has its figures."
          data={{ points, frontier, isShare: true }}
          draw={drawFrontier}
        />
      ) : (
        <Empty title="No costs to plot">The tried models are free, or their cost is not known.</Empty>
      )}
    </Card>
  );
}

const listed = (agents: TrialsProps['agents'], key: string): Pick<ListedCandidate, 'key' | 'harnessOnly'> =>
  agents.flatMap(({ candidates }) => candidates).find((candidate) => candidate.key === key) ?? {
    key,
    harnessOnly: false,
  };

const Suggestions = ({ trials: { suggestions }, agents }: Pick<TrialsProps, 'trials' | 'agents'>): VNode => (
  <Card title="What the trials suggest">
    {suggestions.map(({ name, order }) => (
      <div class="order" key={name}>
        <strong>{name}</strong>
        <Places candidates={order.map((key) => listed(agents, key))} />
      </div>
    ))}
    {suggestions.length > 0 ? (
      <div class="order">
        <SavingCommand command="sonata agents --adopt-trials" />
      </div>
    ) : (
      <Empty>{ORDERS_STAND}</Empty>
    )}
  </Card>
);

export const Trials = ({ trials, agents, now, order }: TrialsProps): VNode => (
  <>
    <div class="split even">
      <SolvedAgainstCost trials={trials} order={order} />
      <Suggestions trials={trials} agents={agents} />
    </div>
    <Card title={TRIALS_TITLE}>
      <Table label={TRIALS_TITLE}>
        <thead>
          <tr>
            {['Candidate', ...SOLVED_HEADINGS, 'Time', 'Tried'].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {trials.candidates.map((tried) => {
            const [solved, interval, perSolved] = solvedCells(tried);
            return (
              <tr key={tried.key}>
                <th scope="row">
                  <Candidate name={tried.key} /> {tried.isOnFrontier && <span class="pill accent">frontier</span>}
                </th>
                <td>{solved}</td>
                <td>{interval}</td>
                <td>{tried.costPerSolved ? <Cost {...tried.costPerSolved} /> : perSolved}</td>
                <td>{tried.meanDurationMs === undefined ? NOTHING : duration(tried.meanDurationMs)}</td>
                <td class="faint">{ago(tried.lastTriedAt, now)}</td>
              </tr>
            );
          })}
        </tbody>
      </Table>
      {!trials.hasSameTasks && <p class="credit faint">{TASKS_DIFFER}</p>}
    </Card>
  </>
);
