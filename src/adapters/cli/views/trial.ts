import { knownSpend, SOLVED_HEADINGS, solvedCells } from '../../../app/agents/trial-table.js';
import type { CandidateResult, TrialResult } from '../../../app/trial/result.js';
import { spendWords } from '../../../app/trial/spend.js';
import { count, duration } from '../../../app/wording/words.js';
import type { Comparison } from '../../../domain/ranking/trial-scores.js';
import { columns } from '../../terminal/table.js';

const NEXT_STEP =
  '`sonata agents` shows the order that this suggests. Press t there, or add --adopt-trials, to adopt it.';

function rowOf(candidate: CandidateResult): string[] {
  const { key, tasks, cost, meanDurationMs } = candidate;
  if (tasks === 0) return [key, '-', '-', '-', '-', '-'];
  return [key, ...solvedCells(candidate), knownSpend(cost), duration(meanDurationMs ?? 0)];
}

function comparisonLine({ first, second, tasks, onlyFirst, onlySecond, isClear }: Comparison): string {
  const differing = onlyFirst + onlySecond;
  if (!isClear)
    return `This sample cannot tell ${first} from ${second}: they differ on ${differing} of ${count(tasks, 'task')}.`;
  const [better, worse] = onlyFirst > onlySecond ? [first, second] : [second, first];
  return `${better} beats ${worse}: it won ${Math.max(onlyFirst, onlySecond)} of the ${differing} tasks on which they differ.`;
}

const untriedLines = ({ key, untried }: CandidateResult): string[] =>
  [...new Set(untried.map(({ cause }) => cause))].map((cause) => {
    const tasks = count(untried.filter((each) => each.cause === cause).length, 'task');
    return `${key} was not tried on ${tasks}, which is not held against it: ${cause}`;
  });

function runningLines(ids: readonly string[]): string[] {
  if (ids.length === 0) return [];
  return [
    `Still at work, and spending: ${count(ids.length, 'run')}. The same command takes up that work without paying again.`,
    `To stop it instead: ${ids.map((id) => `sonata cancel ${id}`).join('; ')}`,
  ];
}

export function trialView({ candidates, comparisons, dropped, spent, isSpendUnknown, running }: TrialResult): string {
  const heading = ['Candidate', ...SOLVED_HEADINGS, 'In all', 'Time per task'];
  const untried = candidates.flatMap(untriedLines);
  const keys = candidates.map(({ key }) => key);
  // Every pair of a long list would bury the table.
  const shown = comparisons.filter(({ first, second }) => [0, keys.indexOf(second) - 1].includes(keys.indexOf(first)));
  return [
    columns([heading, ...candidates.map(rowOf)], { alignRight: [1, 2, 3, 4, 5] }),
    '',
    ...shown.map(comparisonLine),
    ...dropped.map((title) => `"${title}" was dropped for everyone, since its check is flaky.`),
    ...untried,
    ...(candidates.some(({ tasks }) => tasks > 0) ? [NEXT_STEP] : []),
    `This command spent ${spendWords(spent, isSpendUnknown)}.${untried.length > 0 ? ' Run it again to carry on.' : ''}`,
    ...runningLines(running),
  ].join('\n');
}
