import type { ClassifierUsage } from '../../../app/reports/classifier-usage.js';
import { describeFallback } from '../../../app/wording/fallbacks.js';
import { clockTime, compact, count } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { Decision } from '../../../ports/index.js';

const SEE_DOCTOR: readonly Decision['fallback'][] = ['no-key', 'untrusted'];

export function decisionRow({ at, role, tier, choice, confidence, fallback, status, model }: Decision): string[] {
  const sureness = confidence === undefined ? '' : `confidence ${confidence.toFixed(2)}`;
  if (!fallback) return [clockTime(at), `${role}-auto`, tier, [sureness, model].filter(Boolean).join(', ')];
  const detail = [
    choice,
    sureness,
    status && `HTTP ${status}`,
    SEE_DOCTOR.includes(fallback) && 'see `sonata doctor`',
  ].filter(Boolean);
  return [
    clockTime(at),
    `${role}-auto`,
    tier,
    `fell back: ${describeFallback(fallback)}${detail.length > 0 ? ` (${detail.join(', ')})` : ''}`,
  ];
}

export function classifierLine({
  decisions,
  fallbacks,
  inputTokens,
  outputTokens,
  costUsd,
  unpricedTokens,
}: ClassifierUsage): string {
  const tokens = inputTokens + outputTokens;
  const parts = [
    count(decisions, 'decision') + (fallbacks > 0 ? ` (${fallbacks} fell back)` : ''),
    `${compact(tokens)} tokens`,
    (unpricedTokens < tokens || tokens === 0) && formatUsd(costUsd),
    unpricedTokens > 0 && `${compact(unpricedTokens)} unpriced`,
  ];
  return `Classifier, outside the total and the caps: ${parts.filter(Boolean).join(', ')}.`;
}
