import type { Finding } from '../../ports/index.js';
import { LARGEST, type Unfit } from './commit-tasks.js';

export type Cause = Unfit | Exclude<Finding, 'suitable'>;

export interface Dropped {
  readonly cause: Cause;
  readonly title?: string;
  /** Of a check that should have passed. */
  readonly output?: string;
}

const CAUSES: Record<Cause, string> = {
  merge: 'a merge',
  'no-parent': 'no commit before it (if the clone is shallow, run `git fetch --unshallow`)',
  submodule: 'moves a submodule',
  'no-source': 'changes no source, only docs, tests or setup',
  'no-tests': 'adds or changes no test',
  'too-large': `changes over ${LARGEST.files} source files or ${LARGEST.lines} lines`,
  'passes-before': 'the check passes before any work, so it cannot tell good work from bad',
  'fails-after': 'the check fails even with the real change',
  flaky: 'the check is flaky: it both passed and failed on the same code',
  'timed-out': 'the check passed its time limit',
};
const LINES_SHOWN = 30;

export function explainCommits(found: number, dropped: readonly Dropped[]): string {
  const examined = found + dropped.length;
  if (examined === 0) return 'No commit has changed this folder. Give tasks of your own in a file.';
  const counts = Object.entries(CAUSES)
    .map(([cause, words]) => ({ words, count: dropped.filter((each) => each.cause === cause).length }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .map(({ words, count }) => `${String(count).padStart(5)}  ${words}`);
  const head = `Commits that make a task: ${found} of the last ${examined}.${counts.length > 0 ? ' The others:' : ''}`;
  const output = dropped.find((each) => each.output !== undefined)?.output;
  if (output === undefined || hasEverPassed(found, dropped)) return [head, ...counts].join('\n');
  return [
    head,
    ...counts,
    'The check passed on no commit. It runs in a copy that has your dependencies, but no build output and no `.env`,',
    'so it must build what it needs. Its output ended:',
    ...(output.trimEnd() || '(nothing)')
      .split('\n')
      .slice(-LINES_SHOWN)
      .map((line) => `  | ${line}`),
  ].join('\n');
}

export const hasEverPassed = (found: number, dropped: readonly Dropped[]): boolean =>
  found > 0 || dropped.some(({ cause }) => cause === 'passes-before' || cause === 'flaky');

export const explainWritten = (found: number, dropped: readonly Dropped[]): string =>
  [
    `Tasks of the file that can be used: ${found} of ${found + dropped.length}.`,
    ...dropped.map(({ title = '', cause }) => `  ${title}: ${CAUSES[cause]}`),
  ].join('\n');
