import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';

/** Runs `work` on `path`, and turns what the file system throws into a problem. */
export async function orBadFile<A>(path: string, work: () => Result<A> | Promise<Result<A>>): Promise<Result<A>> {
  try {
    return await work();
  } catch (error) {
    return fail('bad-file', `Cannot use ${path}: ${messageOf(error)}`);
  }
}

export const tryFile = <A>(path: string, work: () => A | Promise<A>): Promise<Result<A>> =>
  orBadFile(path, async () => right(await work()));
