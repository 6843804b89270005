import { NO_COST } from '../../domain/money/amounts.js';
import {
  compareScores,
  trialScores,
  wilsonInterval,
  type Comparison,
  type TrialScore,
} from '../../domain/ranking/trial-scores.js';
import type { Outcome } from '../../ports/index.js';
import { figuresOf, type TrialFigures } from './figures.js';
import type { Pair } from './pair.js';
import { spendOf, type Spend } from './spend.js';
import type { PairQueue } from './try-pairs.js';

export interface CandidateResult extends TrialFigures {
  readonly untried: readonly { readonly task: string; readonly cause: string }[];
}

export interface TrialResult {
  /** Best first. */
  readonly candidates: readonly CandidateResult[];
  readonly comparisons: readonly Comparison[];
  readonly tasks: readonly { readonly title: string; readonly commit?: string; readonly solvedBy: string[] }[];
  /** The titles of the tasks whose check proved flaky. */
  readonly dropped: readonly string[];
  /** By this command. */
  readonly spent: Spend;
  /** A harness did not say what it spent, so `spent` is too low. */
  readonly isSpendUnknown: boolean;
  /** The ids of the runs that go on without this command. */
  readonly running: readonly string[];
  readonly isComplete: boolean;
  readonly isInterrupted: boolean;
}

const candidateResult = (key: string, score: TrialScore | undefined): TrialFigures =>
  score ? figuresOf(key, score) : { key, tasks: 0, solved: 0, interval: wilsonInterval(0, 0), cost: spendOf(NO_COST) };

export function resultOf(
  all: readonly Pair[],
  outcomes: readonly Outcome[],
  { untried, dropped, spent, isSpendUnknown }: PairQueue,
): Omit<TrialResult, 'running' | 'isInterrupted'> {
  const pairs = all.filter(({ digest }) => !dropped.has(digest));
  const scores = trialScores(outcomes.filter(({ id }) => pairs.some((pair) => pair.id === id)));
  const keys = new Set([...scores.map(({ key }) => key), ...all.map(({ entrant }) => entrant.key)]);
  const candidates = [...keys].map((key) => ({
    ...candidateResult(
      key,
      scores.find((score) => score.key === key),
    ),
    untried: pairs.flatMap(({ id, entrant, task }) => {
      const cause = entrant.key === key ? untried.get(id) : undefined;
      return cause === undefined ? [] : { task: task.title, cause };
    }),
  }));
  const tasks = [...new Map(all.map(({ digest, task }) => [digest, task]))];
  return {
    candidates,
    comparisons: scores.flatMap((first, at) => scores.slice(at + 1).map((second) => compareScores(first, second))),
    tasks: tasks
      .filter(([digest]) => !dropped.has(digest))
      .map(([digest, { title, commit }]) => {
        const solvedBy = scores.filter(({ results }) => results.get(digest)).map(({ key }) => key);
        return { title, commit, solvedBy };
      }),
    dropped: tasks.filter(([digest]) => dropped.has(digest)).map(([, { title }]) => title),
    spent: spendOf(spent),
    isComplete: pairs.length > 0 && candidates.every((candidate) => candidate.untried.length === 0),
    isSpendUnknown,
  };
}
