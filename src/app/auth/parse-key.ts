import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

export const LONGEST_KEY = 16_384;

/** A key as it was pasted or piped: its first line, without padding or quotes. No failure repeats it. */
export function parseKey(input: string): Result<string> {
  const [line = '', second] = input.trim().split(/[\r\n]+/, 2);
  if (second?.length === line.length)
    return fail('bad-input', 'That looks like two keys. Add them one at a time, with --append.');
  const key = line.trim().replace(/^(["'])(.*)\1$/, '$2');
  if (key === '') return fail('bad-input', 'No key was given. Type it at the prompt, or pipe it to standard input.');
  if (key.length > LONGEST_KEY)
    return fail('bad-input', `That is not a key: it is over ${LONGEST_KEY} characters long.`);
  if (/^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+=./.test(key))
    return fail('bad-input', 'Give the key alone, without the name of its variable.');
  if (!/^[\x21-\x7e]+$/.test(key))
    return fail(
      'bad-input',
      'A key has only ASCII letters, digits and punctuation. Give it alone, with no "Bearer" and no spaces.',
    );
  return right(key);
}

/** Enough to tell keys apart, and nothing of a short one. */
export const maskKey = (key: string): string => (key.length >= 20 ? `…${key.slice(-4)}` : '…');
