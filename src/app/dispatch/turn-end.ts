import type { AttemptOutcome, Harness, TurnEnd } from '../../ports/index.js';
import type { AttemptResult } from './attempt.js';

const MODELS_OWN: readonly AttemptOutcome[] = ['overflow', 'malformed', 'empty'];
/** After these the gateway is known to be up, and the key to be good. */
const SERVED: readonly AttemptOutcome[] = ['answered', 'bad-request', 'no-search'];

// A harness with its own connection tells of a failure only in words.
const SAYS_OUTAGE =
  /(?<![\w.,-])(40[1-48]|429|5[02]\d)(?![\w-]|[.,]\d| tokens)|rate.?limit|too many requests|per min|quota|credit|balance|billing|usage limit|api.?key|unauthori[sz]ed|authenticat|forbidden|overloaded|high demand|unavailable|server.?error|bad gateway|connect|network|socket|fetch failed|terminated|stream (ended|closed)|timed? ?out/i;
const SAYS_MODELS_OWN =
  /context.?(length|window|size|overflow)|(prompt|input|conversation) is too long|output (token )?(limit|maximum)|limit of model calls|model refused|malformed|empty (reply|response)/i;

function isModelsFailure({ outcome, stop, isReached, lastCall }: AttemptResult): boolean {
  if (lastCall && MODELS_OWN.includes(lastCall)) return true;
  if (lastCall && !SERVED.includes(lastCall)) return false;
  const words = stop?.message ?? (outcome.kind === 'failed' ? outcome.message : '');
  return !SAYS_OUTAGE.test(words) && (isReached || SAYS_MODELS_OWN.test(words));
}

/** Tells what a model did from what was done to it. */
export function turnEndOf(result: AttemptResult, { usage }: Harness): TurnEnd {
  const { outcome, stop, isReached } = result;
  const hasReport = outcome.kind === 'finished' && outcome.report.trim() !== '';
  if (stop?.kind === 'money') return hasReport ? 'finished' : 'capped';
  // A harness that says nothing of its calls may as well have been at work.
  if (stop?.kind === 'timed-out') return isReached || usage === 'unobserved' ? 'out-of-time' : 'unserved';
  if (outcome.kind === 'finished' && !stop) return 'finished';
  const hasFailed = stop ? stop.kind === 'retrying' : outcome.kind === 'failed';
  return hasFailed && isModelsFailure(result) ? 'failed' : 'unserved';
}
