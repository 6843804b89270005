// A gateway's error may quote the request that it refuses, and a log must not keep that.
import type { MessagesRequest } from '../../ports/index.js';

const HIDDEN = '[prompt]';
/** So many bytes of letters and digits in a row are no coincidence. */
const TELLING_BYTES = 16;
/** A shorter text, even if it is all that a message says, is as likely the gateway's own word. */
const SHORTEST_BYTES = 5;
/** These hold the protocol's own words, which errors name, or encoded media. */
const NOT_TEXT: ReadonlySet<string> = new Set(['role', 'type', 'media_type', 'cache_control', 'signature']);

/** An escape is matched by itself, so that its letter does not join the next word. */
const WORD = /\\[nrt]|(?:\\u[\da-f]{4}|[\p{L}\p{N}])+/giu;
/** Unlike a word of a sentence, it may be a secret by itself. */
const CODE_LIKE = /\p{L}\p{N}|\p{N}\p{L}|\p{N}{6}|.\p{Lu}/u;

const encoder = new TextEncoder();
const bytesIn = (text: string): number => encoder.encode(text).length;

/** An echo may be quoted, escaped or wrapped anew, so only letters and digits are compared. */
const squeezed = (text: string): string =>
  text
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\\[nrt]|[^\p{L}\p{N}\\]+|\\/gu, '');

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [squeezed(value)];
  if (typeof value !== 'object' || value === null || ('type' in value && value.type === 'base64')) return [];
  return Object.entries(value).flatMap(([key, part]) => (NOT_TEXT.has(key) ? [] : textsIn(part)));
}

/** The message, without what it repeats of the request's conversation or instructions. */
export function withoutEchoes(message: string, { system, messages }: MessagesRequest): string {
  const texts = textsIn([system, messages]);
  const [all, whole] = [texts.join('\n'), new Set(texts)];
  const words = [...message.matchAll(WORD)]
    .map(({ 0: word, index }) => ({ text: squeezed(word), start: index, end: index + word.length }))
    .filter(({ text }) => text !== '');
  const isTelling = (run: string, length: number): boolean =>
    bytesIn(run) >= (whole.has(run) || (length === 1 && CODE_LIKE.test(run)) ? SHORTEST_BYTES : TELLING_BYTES);

  const echoed = new Set<number>();
  for (let first = 0; first < words.length; first++) {
    let [run, last] = ['', first - 1];
    for (const [offset, { text }] of words.slice(first).entries()) {
      if (!all.includes((run += text))) break;
      if (isTelling(run, offset + 1)) last = first + offset;
    }
    for (let place = first; place <= last; place++) echoed.add(place);
    first = Math.max(first, last - 1);
  }

  let [line, from] = ['', 0];
  for (const [place, { start, end }] of words.entries()) {
    if (!echoed.has(place)) continue;
    if (!echoed.has(place - 1)) line += message.slice(from, start) + HIDDEN;
    from = end;
  }
  return line + message.slice(from);
}
