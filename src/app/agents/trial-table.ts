import type { TrialFigures } from '../trial/figures.js';
import { spendWords, type Spend } from '../trial/spend.js';
import { duration, percent } from '../wording/words.js';
import type { TrialResults } from './trial-results.js';

export const knownSpend = (spend?: Spend): string => (spend ? spendWords(spend) : 'unknown');

export const SOLVED_HEADINGS = ['Solved', '95% interval', 'Per solved'];

export const solvedCells = ({ solved, tasks, interval, costPerSolved }: TrialFigures): string[] => [
  `${solved} of ${tasks}`,
  `${percent(interval.low)} to ${percent(interval.high)}`,
  solved === 0 ? '-' : knownSpend(costPerSolved),
];

export const TRIAL_FIGURE_COLUMNS = [1, 2, 3, 4, 5];

/** The headings, then a row for each candidate. */
export const trialTable = ({ candidates }: TrialResults, now: number): string[][] => [
  ['Candidate', ...SOLVED_HEADINGS, 'Time', 'Tried', ''],
  ...candidates.map((tried) => [
    tried.key,
    ...solvedCells(tried),
    tried.meanDurationMs === undefined ? '-' : duration(tried.meanDurationMs),
    `${duration(now - tried.lastTriedAt)} ago`,
    tried.isOnFrontier ? 'frontier' : '',
  ]),
];
