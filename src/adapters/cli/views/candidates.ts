import { formatUsd } from '../../../domain/money/amounts.js';
import type { ListedCandidate } from '../../../ports/index.js';

type Scored = Pick<ListedCandidate, 'score' | 'costPerTaskUsd'>;

export const SCORE_HEADINGS = ['score', 'per task'];

const tokens = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3, roundingMode: 'floor' });

export const scoreCells = ({ score, costPerTaskUsd }: Scored): string[] => [
  score === undefined ? 'unscored' : score.toFixed(1),
  costPerTaskUsd === undefined ? '' : formatUsd(costPerTaskUsd),
];

/** One table for all lists, so that their columns line up. */
export function candidateTable(
  lists: readonly { readonly candidates: readonly ListedCandidate[] }[],
  hasScores: boolean,
): { rows: string[][]; alignRight: number[] } {
  const rowOf = (candidate: ListedCandidate, index: number): string[] => {
    const { key, route, contextWindow, harnessOnly } = candidate;
    const [score = '', cost = ''] = scoreCells(candidate);
    return [
      `${index + 1}. ${key}`,
      route,
      contextWindow === undefined ? 'window unknown' : tokens.format(contextWindow),
      ...(hasScores ? [score, cost && `${cost}/task`] : []),
      harnessOnly ? 'harness only' : '',
    ];
  };
  return { rows: lists.flatMap(({ candidates }) => candidates.map(rowOf)), alignRight: hasScores ? [3, 4] : [] };
}
