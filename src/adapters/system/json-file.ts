import { right } from 'fp-ts/lib/Either.js';
import type { Type } from 'io-ts';
import type { Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { parseJson } from './outside-data.js';
import { following, readIfPresent } from './read-file.js';

/** How a value is kept in one of sonata's own JSON files. */
export interface JsonFormat<Stored, Value> {
  readonly codec: Type<Stored, unknown>;
  readonly empty: Value;
  readonly load: (stored: Stored) => Value;
  readonly store: (value: Value) => Stored;
}

export interface JsonFile<Value> {
  /** The same value for as long as the file is unchanged. */
  readonly read: () => Result<Value>;
  readonly change: (change: (value: Value) => Value) => Promise<Result<void>>;
}

/** A private file that follows edits. One that cannot be read is never overwritten. */
export function jsonFile<Stored, Value>(path: string, format: JsonFormat<Stored, Value>): JsonFile<Value> {
  function load(): Result<Value> {
    try {
      const text = readIfPresent(path);
      if (text === undefined) return right(format.empty);
      const stored = parseJson(text);
      if (format.codec.is(stored)) return right(format.load(stored));
      return fail(
        'bad-file',
        `${path} is damaged, or a newer sonata wrote it. Restore it, upgrade, or delete it to start afresh.`,
      );
    } catch (error) {
      return fail('bad-file', `Cannot read ${path}: ${messageOf(error)}`);
    }
  }

  return {
    read: following(path, load),
    async change(change) {
      const { withLock, writePrivateFile } = await import('./write-file.js');
      return withLock(path, async (): Promise<Result<void>> => {
        const current = load();
        if (current._tag === 'Left') return current;
        await writePrivateFile(path, `${JSON.stringify(format.store(change(current.right)), null, 2)}\n`);
        return right(undefined);
      }).catch((error: unknown) => fail('bad-file', `Cannot write ${path}: ${messageOf(error)}`));
    },
  };
}
