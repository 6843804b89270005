import { right } from 'fp-ts/lib/Either.js';
import { DAY_MS, dayOf, startOfDay } from '../../domain/money/amounts.js';
import type { Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

const UNITS: Readonly<Record<string, number>> = { m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

/** Calls are kept one by one for at least this long. A longer period takes whole days, since only totals may be left. */
export const DETAILED_DAYS = 30;

function ago(ms: number, now: number): number {
  const time = Math.max(0, Math.round(now - ms));
  return ms > DETAILED_DAYS * DAY_MS ? startOfDay(time) : time;
}

/** When a period that ends now begins: `90m`, `24h`, `7d`, `2w`, a UTC date, `today` or `all`. */
export function parseSince(typed: string, now: number): Result<number> {
  const text = typed.trim().toLowerCase();
  if (text === 'all') return right(0);
  if (text === 'today') return right(startOfDay(now));
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([mhdw])$/.exec(text) ?? [];
  if (amount) return right(ago(Number(amount) * (UNITS[unit] ?? 0), now));
  const date = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  // Date.parse turns 30 February into a day of March.
  if (!Number.isNaN(date) && dayOf(date) === text) return right(date);
  return fail('bad-input', `--since "${typed}" is not a period. Write 90m, 24h, 7d, 2w, ${dayOf(now)}, today or all.`);
}
