import { right } from 'fp-ts/lib/Either.js';
import { LONGEST_KEY } from '../../app/auth/parse-key.js';
import type { Result } from '../../ports/index.js';

/** Windows PowerShell writes files as UTF-16. Without a byte order mark, the zero half of an ASCII letter shows it. */
function encodingOf([first, second]: Buffer): string {
  if (first === 0xff || second === 0) return 'utf-16le';
  return first === 0xfe || first === 0 ? 'utf-16be' : 'utf-8';
}

/** Stops at the first line, since a program that pipes a key may keep the pipe open. */
async function firstLine(): Promise<string> {
  let [bytes, text] = [Buffer.alloc(0), ''];
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes = Buffer.concat([bytes, chunk]);
    text = new TextDecoder(encodingOf(bytes)).decode(bytes);
    if (/\S.*[\r\n]/.test(text.slice(0, LONGEST_KEY)) || text.length > 2 * LONGEST_KEY) break;
  }
  return text;
}

/** A masked prompt on a terminal, else the first line of standard input. */
export async function readSecret(message: string): Promise<Result<string>> {
  if (!process.stdin.isTTY) return right(await firstLine());
  return (await import('../prompts/prompts.js')).askSecret(message);
}
