import { didYouMean } from './suggest.js';

/** Table keys and list indexes, from the top of the file. */
export type KeyPath = readonly (string | number)[];

export interface ConfigProblem {
  readonly path: KeyPath;
  /** What is wrong, and the fix. It holds nothing that may be a secret. */
  readonly message: string;
}

export type Report = (path: KeyPath, message: string) => void;

export const STORE_THE_KEY = 'Store the key with `sonata auth add <gateway>`';

/** Has a vendor's key prefix, or a longer run of letters and digits than a name has. */
export const mayBeSecret = (text: string): boolean =>
  /^(sk|gsk|gh[opsu])[-_]|^AIza|(?![A-Z]{24})[A-Za-z0-9]{24}/.test(text);

const LONGEST_QUOTE = 80;

/** The user's text, safe to show on one line of a terminal or a log. */
export function quote(text: string): string {
  if (mayBeSecret(text)) return '"<hidden>"';
  const shown = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
  const escape = (character: string): string => `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(shown).replace(/(?! )[\p{C}\p{Z}]/gu, escape);
}

/** As TOML spells it: `models."gpt-5.6".price.windows[0]`. */
export function formatKeyPath(path: KeyPath): string {
  const spell = (key: string): string => quote(key).replace(/^"([\w-]+)"$/, '$1');
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${spell(key)}`))
    .join('')
    .slice(1);
}

/** A search for the nearest name is costly, and nobody reads more hints than this. */
export const MOST_HINTS = 50;
const MOST_COMPARED = 200;
const MOST_LISTED = 12;

/** A sentence to append to the refusal of a name: the nearest declared one, or else what there is to choose from. */
export function alternatives(typed: string, declared: Iterable<string>): string {
  // Comparing every unknown name with every declared one would let a large file stall the router.
  const names: string[] = [];
  for (const name of declared) if (names.push(name) === MOST_COMPARED) break;
  const plain = names.filter((name) => quote(name) === `"${name}"`);
  const list = plain.length > 0 && names.length <= MOST_LISTED ? ` Known: ${plain.join(', ')}.` : '';
  return didYouMean(typed, plain) || list;
}
