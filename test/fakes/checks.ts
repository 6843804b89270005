import type { Check, CheckResult, Checks } from '../../src/ports/index.js';

export class FakeChecks implements Checks {
  readonly ran: Check[] = [];
  /** Whether a check passes, or the parts of its result that matter. */
  answer: (check: Check) => boolean | Partial<CheckResult> = () => true;

  run(check: Check, signal: AbortSignal): Promise<CheckResult> {
    this.ran.push(check);
    const answer = signal.aborted ? { state: 'cancelled' as const } : this.answer(check);
    const failed = { state: 'failed', exitCode: 1, output: '1 test failed' } as const;
    const parts = typeof answer === 'object' ? answer : { ...(!answer && failed) };
    return Promise.resolve({ state: 'passed', output: '', durationMs: 1000, ...parts });
  }
}
