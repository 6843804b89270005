import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { right } from 'fp-ts/lib/Either.js';
import { LONGEST_TASK_BYTES, TASK_TOO_LONG } from '../../app/dispatch/prompt.js';
import type { Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { errorCode } from '../system/read-file.js';

export interface TaskSource {
  readonly words: readonly string[];
  readonly file?: string;
  readonly isOnStdin?: boolean;
}

const CAUSES = new Map([
  ['ENOENT', 'there is no such file'],
  ['EISDIR', 'it is a folder'],
  ['ERR_ENCODING_INVALID_ENCODED_DATA', 'it is not UTF-8. Save it as UTF-8'],
]);

async function readFrom(stream: Readable, place: string): Promise<Result<string>> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > LONGEST_TASK_BYTES) return fail('bad-input', TASK_TOO_LONG);
      chunks.push(chunk);
    }
    return right(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)));
  } catch (error) {
    const cause = CAUSES.get(errorCode(error) ?? '') ?? messageOf(error);
    return fail('bad-input', `Cannot read the task from ${place}: ${cause}.`);
  }
}

export async function readTask({ words, file, isOnStdin }: TaskSource, cwd: string): Promise<Result<string>> {
  if ([words.length > 0, file !== undefined, isOnStdin].filter(Boolean).length > 1)
    return fail('bad-input', 'Give the task in one way: as words, by --task-file or by --task-stdin.');
  if (isOnStdin) return readFrom(process.stdin, 'standard input');
  return file === undefined ? right(words.join(' ')) : readFrom(createReadStream(resolve(cwd, file)), file);
}
