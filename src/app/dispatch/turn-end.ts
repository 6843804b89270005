import type { Harness, TurnEnd } from '../../ports/index.js';
import type { AttemptResult } from './attempt.js';

/** Tells what a model did from what was done to it. */
export function turnEndOf({ outcome, stop, isReached }: AttemptResult, { usage }: Harness): TurnEnd {
  const hasReport = outcome.kind === 'finished' && outcome.report.trim() !== '';
  if (stop?.kind === 'money') return hasReport ? 'finished' : 'capped';
  // A harness that says nothing of its calls may as well have been at work.
  if (stop?.kind === 'timed-out') return isReached || usage === 'unobserved' ? 'out-of-time' : 'unserved';
  return outcome.kind === 'finished' && !stop ? 'finished' : 'unserved';
}
