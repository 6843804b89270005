import type { Json, JsonObject, ResponseHeaders } from '../../../ports/index.js';
import { isObject } from '../json.js';
import { namesDailyQuota, type ErrorBody } from './error-body.js';
import { SAYS_USED_UP } from './wording.js';

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
/** No allowance takes longer to come back, so a longer hint is a mistake. */
export const LONGEST_WAIT_MS = 31 * DAY;

const UNITS: readonly (readonly [string, number])[] = [
  ['ms|milli\\p{L}+|毫秒', 1],
  ['s|se[ckg]\\p{L}*|сек\\p{L}*|秒|초', SECOND],
  ['m|min\\p{L}*|мин\\p{L}*|分钟|分鐘|分|분', MINUTE],
  ['h|hrs?|hours?|stunden?|heures?|horas?|or[ae]|час\\p{L}*|小时|小時|時間|시간', HOUR],
  ['d|days?|tage?n?|jours?|d[ií]as?|giorn[oi]|дн\\p{L}+|день|天|日|일', DAY],
];
const AMOUNT = `(\\d+(?:\\.\\d+)?) ?(?:${UNITS.map(([names]) => `(${names})`).join('|')})(?![a-zа-я])`;
const SPAN = `(?:${AMOUNT}(?:,? | and )?){1,4}`;
const AMOUNTS = new RegExp(AMOUNT, 'giu');
/** A time from now, and not the period of a limit, as in "50 requests in 24 hours". */
const FROM_NOW = new RegExp(
  `(?<!(?:requests|tokens|calls|messages|\\d) )(?<!\\p{L})(?:in|after|wait|dans|en|em|tra|через) (?:about |~)?${SPAN}|${SPAN}(?:后|後|후)`,
  'iu',
);
const DATE =
  /(\d{4}-\d\d-\d\d)(?:[T ]| at )(\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?:(Z|UTC|GMT)?([+-]\d\d:?\d\d)|(Z|UTC|GMT))?/g;
const RESET_FIELD = /reset|retry.?(after|at|in|delay)|available.?at/i;

/** Reads "45.8s", "1m3.5s" or "2 hours". */
function durationMs(text: string): number {
  const amounts = [...text.matchAll(AMOUNTS)].map(
    ([, amount, ...units]) => Number(amount) * (UNITS[units.findIndex(Boolean)]?.[1] ?? NaN),
  );
  return amounts.length > 0 ? amounts.reduce((a, b) => a + b) : NaN;
}

export const numberIn = (value: unknown): number =>
  typeof value === 'number' || (typeof value === 'string' && value.trim()) ? Number(value) : NaN;

/** Chinese providers give their own time and name no zone. */
function untilDate(text: string, now: number): number {
  const usualZone = /\p{Script=Han}/u.test(text) ? '+08:00' : 'Z';
  const waits = [...text.matchAll(DATE)].map(
    ([, day, time, , offset, utc]) => Date.parse(`${day}T${time}${offset ?? (utc ? 'Z' : usualZone)}`) - now,
  );
  return waits.find((ms) => ms > 0) ?? NaN;
}

/** A field holds a span or a moment, in seconds, milliseconds or words. Its size tells which. */
function waitIn(name: string, value: unknown, now: number): number {
  const number = numberIn(value);
  if (number > 1e12) return number - now;
  if (number > 1e9) return number * SECOND - now;
  if (!Number.isNaN(number)) return /(ms|millis(econds)?)$/i.test(name) ? number : number * SECOND;
  if (typeof value !== 'string') return NaN;
  return value.endsWith('GMT') ? Date.parse(value) - now : untilDate(value, now) || durationMs(value);
}

/** Gateways name the reset of every limit that they keep. Only one that has run out is a reason to wait. */
function resetIn(fields: ResponseHeaders | JsonObject, now: number): number {
  const byName = new Map<string, unknown>(Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value]));
  const waits = [...byName].flatMap(([name, value]) => {
    if (!RESET_FIELD.test(name) || name.includes('unified') || name.startsWith('x-codex')) return [];
    const left = name.includes('reset') ? numberIn(byName.get(name.replace('reset', 'remaining'))) : NaN;
    return left > 0 ? [] : [waitIn(name, value, now)].filter(isWait).map((ms) => ({ ms, isSpent: left === 0 }));
  });
  const spent = waits.filter(({ isSpent }) => isSpent).map(({ ms }) => ms);
  return spent.length > 0 ? Math.max(...spent) : Math.min(...waits.map(({ ms }) => ms));
}

const isWait = (ms: number): boolean => ms >= 0 && ms <= LONGEST_WAIT_MS;
const withChildren = (part: JsonObject): JsonObject[] => [
  part,
  ...Object.values<Json | undefined>(part).filter(isObject),
];

/** How long a gateway asks to be left alone. Resets and dates count only in a refusal that may be at a limit. */
export function waitHint(
  headers: ResponseHeaders,
  { said, words, parts }: ErrorBody,
  { now, status = 0 }: { readonly now: number; readonly status: number | undefined },
): number | undefined {
  const mayBeLimit = [402, 403, 429].includes(status) || SAYS_USED_UP.test(words);
  const asked = ['retry-after-ms', 'retry-after'].map((name) => waitIn(name, headers[name], now));
  // Gemini asks for a wait of seconds even when it is a day's quota that has run out.
  if (namesDailyQuota(parts)) return undefined;
  const inFields = parts.flatMap(withChildren).map((part) => resetIn(part, now));
  const inWords = mayBeLimit || /try/i.test(said) ? durationMs(FROM_NOW.exec(said)?.[0] ?? '') : NaN;
  const resets = [mayBeLimit ? untilDate(said, now) : NaN, status === 429 ? resetIn(headers, now) : NaN];
  const hint = [...asked, ...inFields, inWords, ...resets].find(isWait);
  return hint === undefined ? undefined : Math.round(hint);
}
