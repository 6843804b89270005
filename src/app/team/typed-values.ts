// No problem repeats what was typed, which may be the database's URL in the wrong place.
import { right } from 'fp-ts/lib/Either.js';
import { formatUsd, GROUPED, toNanos } from '../../domain/money/amounts.js';
import type { Nanos, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { mayHoldPassword, URL_AS_ARGUMENT } from './misplaced-url.js';

const LONGEST_NAME = 64;
/** Nanodollars are exact in a double up to a little more than this. */
const HIGHEST_CAP_USD = 9_000_000;
const NANO_DIGITS = 9;

/** Joiners are allowed, since Persian, the Indic scripts and emoji are spelt with them. */
const UNSEEN = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u;

/** A member's name in one spelling, however the keyboard composed its letters. */
export function parseMember(typed: string, flag: string): Result<string> {
  const name = typed.normalize('NFC').trim();
  if (mayHoldPassword(name)) return fail('bad-input', `${flag} takes a member's name. ${URL_AS_ARGUMENT}`);
  if (!/[\p{L}\p{N}\p{S}]/u.test(name))
    return fail('bad-input', `A member's name is needed, as in \`${flag} member1\`.`);
  if (Array.from(name).length > LONGEST_NAME)
    return fail('bad-input', `${flag} takes a name of at most ${LONGEST_NAME} characters.`);
  if (UNSEEN.test(name))
    return fail('bad-input', `${flag} takes a name on one line, with no control or invisible characters.`);
  return right(name.replace(/\s+/g, ' '));
}

export function parseCap(typed: string): Result<Nanos> {
  const [, whole, fraction = ''] = /^(?=\.?\d)(\d*)(?:\.(\d*?)0*)?$/.exec(typed.trim()) ?? [];
  const refused = (rule: string): Result<never> => fail('bad-input', `--daily-usd takes ${rule}`);
  if (whole === undefined)
    return refused('a number of US dollars above 0, such as 50 or 12.50, with no sign, comma or currency symbol.');
  if (new RegExp(`^${GROUPED}$`).test(typed.trim()))
    return refused(
      `"." as the decimal point. Write ${typed.trim().replace('.', '')} or ${Number(typed)}, whichever you mean.`,
    );
  if (fraction.length > NANO_DIGITS) return refused(`at most ${NANO_DIGITS} digits after the point.`);
  const amount = Number(whole + fraction.padEnd(NANO_DIGITS, '0'));
  if (amount === 0) return refused('an amount above 0. To have no cap, use --remove.');
  if (amount > toNanos(HIGHEST_CAP_USD))
    return refused(`at most ${formatUsd(HIGHEST_CAP_USD)}. To have no cap, use --remove.`);
  return right(amount);
}

/** The first line of what was pasted or piped. */
export function parseUrl(typed: string): Result<string> {
  const [line = ''] = typed.trim().split(/[\r\n]/, 1);
  const url = line.trim();
  return url ? right(url) : fail('bad-input', 'No URL was given. Type it at the prompt, or pipe it to standard input.');
}
