import { expand } from 'brace-expansion';
import type { Word, WordPart } from 'unbash';

/** Stands for words that a line does not show, such as those that `xargs` or `find` supplies. */
export const UNSEEN = '$@';
/** The start of a list or a range in braces. */
export const BRACES = /\{[^{,]*(,|\.\.)/;
const MOST_FIELDS = 256;

function valueOf(part: WordPart): string {
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return part.parts.map(valueOf).join('');
  return 'value' in part ? part.value : part.text;
}

/** The words that a shell makes of one by expanding its braces, without their quotes. */
export function fieldsOf(word: Word): string[] {
  if (!BRACES.test(word.text)) return [word.value];
  // What is quoted, escaped or substituted is set aside meanwhile, since its braces and commas are only text.
  const aside: string[] = [];
  const setAside = (text: string): string => `\0${aside.push(text) - 1};`;
  const bare = (text: string): string =>
    text.replace(/\\(.)/gs, (_, escaped: string) => (escaped === '\n' ? '' : setAside(escaped)));
  function patternOf(part: WordPart): string {
    if (part.type === 'BraceExpansion' && part.parts) return `{${part.parts.map(patternOf).join('')}}`;
    return part.type === 'BraceExpansion' || part.type === 'Literal' ? bare(part.text) : setAside(valueOf(part));
  }
  const fields = expand(word.parts?.map(patternOf).join('') ?? bare(word.text), { max: MOST_FIELDS }).map((field) =>
    field.replace(/\0(\d+);/g, (_, place: string) => aside[Number(place)] ?? ''),
  );
  return fields.length < MOST_FIELDS ? fields : [...fields, UNSEEN];
}
