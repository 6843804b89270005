import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { parseJson } from '../system/outside-data.js';
import { following, readIfPresent } from '../system/read-file.js';

export interface CacheFile<Value> {
  /** The same object for as long as the file is unchanged. */
  read(): Promise<Value | undefined>;
  /** Replaces the file with `data`, and then gives `value`. */
  write(data: object, value: Value): Promise<Result<Value>>;
}

/** A cache that cannot be read is as good as none: everything works without it, and the next update replaces it. */
export function cacheFile<Value>(path: string, decode: (data: unknown) => Value | undefined): CacheFile<Value> {
  const cached = following(path, () => {
    try {
      return decode(parseJson(readIfPresent(path) ?? 'null'));
    } catch {
      return undefined;
    }
  });
  return {
    read: () => Promise.resolve(cached()),
    async write(data, value) {
      try {
        const { writePrivateFile } = await import('../system/write-file.js');
        await writePrivateFile(path, JSON.stringify(data));
        return right(value);
      } catch (error) {
        return fail('bad-file', `Cannot write ${path}: ${messageOf(error)}`);
      }
    },
  };
}
