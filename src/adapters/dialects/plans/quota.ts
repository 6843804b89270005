// What a subscription's replies say of its allowance.
import { left, right } from 'fp-ts/lib/Either.js';
import type { CallOutcome, QuotaWindow, ResponseHeaders, Target } from '../../../ports/index.js';
import { LONGEST_WAIT_MS, numberIn } from '../failure/wait-hint.js';

interface Reported {
  readonly name: string;
  readonly usedPercent: number;
  readonly resetsAt: number;
}

function spanOf(minutes: number): string | undefined {
  if (!(minutes > 0)) return undefined;
  if (minutes % 1440 === 0) return `${minutes / 1440}-day`;
  return minutes % 60 === 0 ? `${minutes / 60}-hour` : `${minutes}-minute`;
}

const READERS: Record<NonNullable<Target['auth']>, (headers: ResponseHeaders) => Reported[]> = {
  'codex-oauth': (headers) =>
    ['primary', 'secondary'].map((window) => ({
      name: spanOf(numberIn(headers[`x-codex-${window}-window-minutes`])) ?? window,
      usedPercent: numberIn(headers[`x-codex-${window}-used-percent`]),
      resetsAt: numberIn(headers[`x-codex-${window}-reset-at`]) * 1000,
    })),
  'copilot-oauth'(headers) {
    const snapshot = headers['x-quota-snapshot-premium_models'] ?? headers['x-quota-snapshot-premium_interactions'];
    const fields = new URLSearchParams(String(snapshot ?? ''));
    const isUnlimited = fields.get('ent') === '-1';
    const usedPercent = 100 - numberIn(fields.get('rem'));
    return isUnlimited ? [] : [{ name: 'premium', usedPercent, resetsAt: Date.parse(fields.get('rst') ?? '') }];
  },
  session: (headers) =>
    Object.entries({ '5h': '5-hour', '7d': '7-day' }).map(([window, name]) => ({
      name,
      usedPercent: numberIn(headers[`anthropic-ratelimit-unified-${window}-utilization`]) * 100,
      resetsAt: numberIn(headers[`anthropic-ratelimit-unified-${window}-reset`]) * 1000,
    })),
};

/** Adds the allowance to an outcome. A refusal beside a window that is used up lasts until that window resets. */
export function withQuota(outcome: CallOutcome, { auth }: Target, headers: ResponseHeaders, now: number): CallOutcome {
  if (!auth) return outcome;
  const quota = READERS[auth](headers)
    .filter(({ usedPercent }) => Number.isFinite(usedPercent))
    .map(({ name, usedPercent, resetsAt }): QuotaWindow => ({
      name,
      leftPercent: Math.min(100, Math.max(0, 100 - usedPercent)),
      resetsAt: resetsAt > now && resetsAt - now <= LONGEST_WAIT_MS ? resetsAt : undefined,
    }));
  if (quota.length === 0) return outcome;
  if (outcome._tag === 'Right') return right({ ...outcome.right, quota });

  const failure = { ...outcome.left, quota };
  const waits = quota.flatMap(({ leftPercent, resetsAt }) => (leftPercent === 0 && resetsAt ? resetsAt - now : []));
  // Copilot's free models go on once its premium allowance is gone, so only its 402 speaks of that allowance.
  const isLimit = failure.kind === 'quota' || failure.kind === (auth === 'copilot-oauth' ? 'no-credit' : 'rate-limit');
  if (!isLimit || waits.length === 0) return left(failure);
  const stated = failure.kind === 'quota' ? failure.waitMs : undefined;
  return left({ ...failure, kind: 'quota', waitMs: stated ?? Math.max(...waits) });
}
