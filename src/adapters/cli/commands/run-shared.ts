import type { RunSummary } from '../../../domain/dispatch/summary.js';
import { fail } from '../../../domain/problem.js';
import type { Result } from '../../../ports/index.js';

export const RUN_PORTS = ['clock', 'runs', 'supervisors', 'workTrees'] as const;

export const runViews = (): Promise<typeof import('../views/runs.js')> => import('../views/runs.js');

export const runView = async (run: RunSummary): Promise<string> => (await runViews()).runView(run);

const EXIT_CODES: Partial<Record<RunSummary['state'], number>> = { FAILED: 1, CANCELLED: 1, STALLED: 3 };

export const exitCodeOf = ({ state }: RunSummary): number => EXIT_CODES[state] ?? 0;

export const WAIT_OPTION = { type: 'number', describe: 'Seconds to wait, in place of the `[run]` setting' } as const;

export const refuseNegative = (flag: string, value = 0): Result<never> | undefined =>
  value < 0 ? fail('bad-input', `--${flag} takes a number from 0 up.`) : undefined;
