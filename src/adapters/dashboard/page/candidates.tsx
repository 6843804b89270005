import type { VNode } from 'preact';
import type { ObservedAgent } from '../../../app/agents/list-agents.js';
import { passedInWords, sourcesInWords } from '../../../app/agents/pass-words.js';
import { OBSERVED_DAYS, type TrackRecord } from '../../../app/agents/track-record.js';
import type { Models } from '../../../app/reports/report-models.js';
import { count, percent } from '../../../app/wording/words.js';
import { formatCandidate } from '../../../domain/config/effort.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import { Candidate, Card, Cost, NOTHING, Table } from './parts.js';

type Listed = ObservedAgent['candidates'][number];

export interface Row extends Pick<Listed, 'key' | 'score' | 'costPerTaskUsd' | 'isEstimated' | 'observed'> {
  /** Absent for a candidate that is in no tier. */
  readonly route?: string;
  readonly isKnee: boolean;
  readonly isOnFrontier: boolean;
}

/** The saved candidates, and the other scored ones that the config's models allow. The strongest is first. */
export function rowsOf({ agents, ranking: { complex, frontier, knee } }: Models): Row[] {
  const possible = complex
    .filter(({ score }) => score !== undefined)
    .map((entry) => ({ ...entry, key: formatCandidate(entry.candidate) }));
  const byKey = new Map([...possible, ...agents.flatMap(({ candidates }) => candidates)].map((row) => [row.key, row]));
  return [...byKey.values()]
    .map((row) => ({
      ...row,
      isKnee: knee !== undefined && formatCandidate(knee.candidate) === row.key,
      isOnFrontier: frontier.some(({ candidate }) => formatCandidate(candidate) === row.key),
    }))
    .sort((a, b) => (b.score ?? -1) - (a.score ?? -1));
}

const shown = (value: number | undefined, format: (value: number) => string): VNode | string =>
  value === undefined ? NOTHING : format(value);

const Observed = ({
  passes,
  calls,
  tasks,
  pricedUsdPerTask,
  coveredUsdPerTask,
  latencyMs,
  cacheHitRate,
  failureRate,
}: TrackRecord): VNode => (
  <>
    <td class="edge text">
      {passes?.map((record) => (
        <div key={record.role} title={sourcesInWords(record)}>
          {record.role}: {passedInWords(record)}
        </div>
      )) ?? NOTHING}
    </td>
    <td>
      {passes?.map(({ role, perPassedTask }) => (
        <div key={role}>{perPassedTask ? <Cost {...perPassedTask} /> : NOTHING}</div>
      )) ?? NOTHING}
    </td>
    <td>{tasks > 0 ? <Cost pricedUsd={pricedUsdPerTask} coveredUsd={coveredUsdPerTask} /> : NOTHING}</td>
    <td>{shown(latencyMs, (ms) => `${(ms / 1000).toFixed(1)} s`)}</td>
    <td>{shown(cacheHitRate, percent)}</td>
    <td>{shown(failureRate, percent)}</td>
    <td class="faint">
      {count(tasks, 'task')}, {count(calls, 'call')}
    </td>
  </>
);

export const CandidateTable = ({ rows }: { readonly rows: readonly Row[] }): VNode => (
  <Card title="Candidates">
    <Table label="Candidates">
      <thead>
        <tr class="over">
          <td />
          <th colSpan={2} class="edge text">
            Benchmark
          </th>
          <th colSpan={7} class="edge text">
            Your ledger, past {OBSERVED_DAYS} days
          </th>
        </tr>
        <tr>
          <th>Candidate</th>
          <th class="edge">Score</th>
          <th>Per task</th>
          <th class="edge text">Work</th>
          <th>Per passed task</th>
          <th>Per task</th>
          <th>Latency</th>
          <th>Cache hits</th>
          <th>Failures</th>
          <th>Sample</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, route, score, costPerTaskUsd, isEstimated, observed, isKnee, isOnFrontier }) => (
          <tr key={key}>
            <th scope="row" title={route}>
              <Candidate name={key} />{' '}
              {isOnFrontier && <span class={isKnee ? 'pill warn' : 'pill accent'}>{isKnee ? 'knee' : 'frontier'}</span>}
            </th>
            <td class="edge">{shown(score, (value) => `${isEstimated ? '~' : ''}${value.toFixed(1)}`)}</td>
            <td>{shown(costPerTaskUsd, formatUsd)}</td>
            {observed ? (
              <Observed {...observed} />
            ) : (
              <td colSpan={7} class="edge text faint">
                {route ? 'no calls yet' : 'in no tier'}
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </Table>
  </Card>
);
