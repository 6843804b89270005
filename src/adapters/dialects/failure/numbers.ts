// The numbers in a refusal mean the same in every language.
import type { ErrorBody } from './error-body.js';

/** Less than this is a status, an index or a count of something other than tokens. */
const SMALLEST = 256;
const MOST_READ = 8;

const NO_AMOUNTS = new RegExp(
  [
    /https?:\/\/\S+|<\d{3}>|\d{4}[-/]\d\d[-/]\d\d|[$€¥£] ?[\d.,]+/,
    /\b(by|code|status|http|error|id|ref|reference|trace|node|line|column|char|position|index|port)\W{0,3}\d+(?![\d,.]* ?tokens? [<>])/,
    /\d[\d,.]* ?(bytes?|[kmg]i?b|px|ms|seconds?|characters|chars)\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);
/** Thousands are set apart by a comma, a dot, a space or an apostrophe. Digits inside a name or an id are no number. */
const NUMBER =
  /(?<![\w.]|[a-z\d]{2}-)(\d{1,3}(?:([,. '’_])\d{3})(?:\2\d{3})*|\d+)(?:( ?k\b)|( ?万)|(?=tok)|(?!\w|\.\d|-[a-z\d]))/gi;
const SIZE_FIELD = /token|ctx|context|len(gth)?$|limit|^max|^requested|^allowed/i;

/** The amounts that an error states, in its message or in fields of their own, largest first. */
export function numbersIn({ said, parts }: ErrorBody, modelId: string): number[] {
  const text = said.normalize('NFKC').replaceAll(` ${modelId} `, ' ').replace(NO_AMOUNTS, ' ');
  const written = [...text.matchAll(NUMBER)].map(
    ([, digits = '', , thousands, myriads]) =>
      Number(digits.replace(/\D/g, '')) * (thousands ? 1000 : 1) * (myriads ? 10_000 : 1),
  );
  const fields = parts.flatMap((part) =>
    Object.entries(part).flatMap(([key, value]) => (typeof value === 'number' && SIZE_FIELD.test(key) ? value : [])),
  );
  const codes = parts.flatMap(({ code }) => (typeof code === 'object' ? [] : Number(code)));
  return [...new Set([...written, ...fields])]
    .filter((number) => number >= SMALLEST && number < 1e8 && !codes.includes(number))
    .slice(0, MOST_READ)
    .sort((a, b) => b - a);
}

/** People choose round limits, and a count is seldom round. Some servers keep a few tokens of the window back. */
export function roundness(number: number): number {
  if (number % 4096 === 0 || number % 100_000 === 0 || number % 32_000 === 0) return 3;
  if (number % 1024 === 0 || (number + 32) % 4096 <= 33) return 2;
  return number % 1000 === 0 || number % 256 === 0 ? 1 : 0;
}
