const LONGEST_LINE = 600;
/** So many characters of a key in a row are no coincidence. */
const TELLING_RUN = 8;
/** A shorter text may be part of any word, so it is hidden only where it stands alone. */
export const SHORTEST_SECRET = 6;
const WORD = /[^\s"'`,;:()<>[\]{}]+/g;
const MASK = /\*+|\.{2,}|…|•+|x{4,}/i;
const HIDDEN = '[key]';

/** Providers echo a refused key whole, cut short, or with its middle masked. */
function givesAway(word: string, key: string): boolean {
  const bare = word.replace(/(?<!\.)\.$/, '');
  if (bare === key) return true;
  for (let at = 0; at + TELLING_RUN <= word.length; at++)
    if (key.includes(word.slice(at, at + TELLING_RUN))) return true;
  const isAnEnd = (piece: string): boolean => piece.length >= 3 && (key.startsWith(piece) || key.endsWith(piece));
  return MASK.test(bare) ? bare.split(MASK).some(isAnEnd) : /\d/.test(bare) && bare.length > 3 && isAnEnd(bare);
}

/** One bounded line that is safe for a terminal, a log and the ledger. */
export function safeLine(message: string, ...secrets: readonly (string | undefined)[]): string {
  const keys = secrets.filter((secret): secret is string => Boolean(secret));
  let line = message.slice(0, LONGEST_LINE * 8);
  for (const key of keys) if (key.length >= SHORTEST_SECRET) line = line.replaceAll(key, HIDDEN);
  line = line.replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ').trim();
  line = line.replace(WORD, (word) => (keys.some((key) => givesAway(word, key)) ? HIDDEN : word));
  return (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE - 1)}…` : line).toWellFormed();
}
