import { formatUsd } from '../../domain/money/amounts.js';
import type { ListedCandidate } from '../../ports/index.js';

type Scored = Pick<ListedCandidate, 'score' | 'costPerTaskUsd' | 'isEstimated'>;

export const SCORE_HEADINGS = ['score', 'per task'];

export const shortTokens = new Intl.NumberFormat('en', {
  notation: 'compact',
  maximumSignificantDigits: 3,
  roundingMode: 'floor',
});

export const scoreCells = ({ score, costPerTaskUsd, isEstimated }: Scored): string[] => [
  score === undefined ? 'unscored' : `${isEstimated ? '~' : ''}${score.toFixed(1)}`,
  costPerTaskUsd === undefined ? '' : formatUsd(costPerTaskUsd),
];

/** One table for all lists, so that their columns line up. A narrow one leaves out what "harness only" implies. */
export function candidateTable(
  lists: readonly { readonly candidates: readonly ListedCandidate[] }[],
  { isNarrow = false }: { readonly isNarrow?: boolean } = {},
): { rows: string[][]; alignRight: number[] } {
  const hasScores = lists.some(({ candidates }) =>
    candidates.some((each) => (each.score ?? each.costPerTaskUsd) !== undefined),
  );
  const rowOf = (candidate: ListedCandidate, index: number): string[] => {
    const { key, route, contextWindow, harnessOnly } = candidate;
    const window = contextWindow === undefined ? 'window unknown' : shortTokens.format(contextWindow);
    const mark = harnessOnly ? 'harness only' : '';
    const [score = '', cost = ''] = scoreCells(candidate);
    const scores = hasScores ? [score, cost && `${cost}/task`] : [];
    return [`${index + 1}. ${key}`, route, ...(isNarrow ? [mark || window, ...scores] : [window, ...scores, mark])];
  };
  return { rows: lists.flatMap(({ candidates }) => candidates.map(rowOf)), alignRight: hasScores ? [3, 4] : [] };
}
