import { isAscii } from 'node:buffer';
import type { Outline } from './outline.js';

/** What V8 spends on a value besides its text, parsed and again translated. */
const BYTES_PER_VALUE = 100;
/** A held reply is a chain of small strings, about one for each token. */
const BYTES_PER_REPLY_TOKEN = 32;
const LONGEST_REPLY_TOKENS = 128_000;
const CONNECTION_BYTES = 64 * 2 ** 10;

/** The most that a body's bytes and parsed items take, while they wait for the conversation's next request. */
export const memoryKept = ({ bytes, values }: Outline): number => 3 * bytes.length + BYTES_PER_VALUE * values;

/** The memory that answering a request takes: its text parsed, encoded for the gateway and as bytes, and the reply. */
export function memoryNeeded({ bytes, values }: Outline, json: Readonly<Record<string, unknown>>): number {
  // One character beyond Latin-1 doubles the whole of a string.
  const textBytes = isAscii(bytes) && !bytes.includes('\\u') ? bytes.length : 2 * bytes.length;
  const asked = typeof json.max_tokens === 'number' && json.max_tokens > 0 ? json.max_tokens : Infinity;
  const replyBytes = BYTES_PER_REPLY_TOKEN * Math.min(asked, LONGEST_REPLY_TOKENS);
  return 2 * textBytes + bytes.length + BYTES_PER_VALUE * values + replyBytes + CONNECTION_BYTES;
}
