import type { RunOrGroup } from '../../../app/dispatch/groups.js';
import type { RunSummary } from '../../../app/dispatch/summary.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';

export const RUN_PORTS = ['clock', 'runs', 'store', 'supervisors', 'workTrees'] as const;

export const runViews = (): Promise<typeof import('../views/runs.js')> => import('../views/runs.js');

export const runView = async (run: RunOrGroup): Promise<string> =>
  'runs' in run ? (await runViews()).groupView(run) : (await runViews()).runView(run);

const EXIT_CODES: Record<RunSummary['state'], number> = {
  DONE: 0,
  FAILED: 1,
  CANCELLED: 1,
  STALLED: 3,
  RUNNING: 4,
  PROGRESS: 4,
  PAUSED: 5,
};

/** Only finished work exits with 0, so that `sonata dispatch … && git push` is safe. */
export const exitCodeOf = ({ state }: RunOrGroup): number => EXIT_CODES[state];

/** `tail` is a look at a run that is expected to go on. */
export const tailExitCodeOf = (run: RunSummary): number =>
  run.endedAt || run.state === 'STALLED' ? exitCodeOf(run) : 0;

export const WAIT_OPTION = { type: 'number', describe: 'Seconds to wait, in place of the `[run]` setting' } as const;

export const refuseNegative = (flag: string, value = 0): Result<never> | undefined =>
  value < 0 ? fail('bad-input', `--${flag} takes a number from 0 up.`) : undefined;
