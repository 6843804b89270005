import { right } from 'fp-ts/lib/Either.js';
import { LONGEST_KEY } from '../../app/auth/parse-key.js';
import type { Result } from '../../ports/index.js';

/** Stops at the first line, since a program that pipes a key may keep the pipe open. */
async function firstLine(): Promise<string> {
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    text += chunk as string;
    if (/\S.*[\r\n]/.test(text.slice(0, LONGEST_KEY)) || text.length > 2 * LONGEST_KEY) break;
  }
  return text;
}

/** A masked prompt on a terminal, else the first line of standard input. */
export async function readSecret(message: string): Promise<Result<string>> {
  if (!process.stdin.isTTY) return right(await firstLine());
  return (await import('../prompts/prompts.js')).askSecret(message);
}
