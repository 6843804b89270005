import type { ResponseHeaders } from '../../../ports/index.js';
import type { ErrorBody } from './error-body.js';

const UNIT_MS: Partial<Record<string, number>> = {
  ms: 1,
  mil: 1,
  s: 1000,
  sec: 1000,
  m: 60_000,
  min: 60_000,
  h: 3_600_000,
  hou: 3_600_000,
};
const AMOUNT = /(\d+(?:\.\d+)?) ?(milliseconds?|seconds?|minutes?|hours?|ms|s|m|h)(?![a-z])/g;
/** No allowance takes longer to come back, so a longer hint is a mistake. */
export const LONGEST_WAIT_MS = 31 * 24 * 3_600_000;

/** Reads "45.8s", "1m3.5s" or "20 seconds". */
function durationMs(text: unknown): number {
  const amounts = typeof text === 'string' ? [...text.matchAll(AMOUNT)] : [];
  if (amounts.length === 0) return NaN;
  return amounts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit.slice(0, 3)] ?? NaN), 0);
}

export const numberIn = (value: unknown): number =>
  typeof value === 'number' || (typeof value === 'string' && value.trim()) ? Number(value) : NaN;

export function waitHint(headers: ResponseHeaders, { message, parts }: ErrorBody, now: number): number | undefined {
  const retryAfter = String(headers['retry-after']);
  const hints = [
    numberIn(headers['retry-after-ms']),
    numberIn(retryAfter) * 1000,
    retryAfter.endsWith('GMT') ? Date.parse(retryAfter) - now : NaN,
    ...parts.flatMap((part) => [
      durationMs(part.retryDelay),
      numberIn(part.resets_in_seconds) * 1000,
      numberIn(part.resets_at) * 1000 - now,
    ]),
    durationMs(/(?:try again|retry) (?:in|after) ((?:[\d.]+ ?[a-z]+ ?){1,3})/i.exec(message)?.[1]),
  ];
  const hint = hints.find((ms) => ms >= 0 && ms <= LONGEST_WAIT_MS);
  return hint === undefined ? undefined : Math.round(hint);
}
