import { LRUCache } from 'lru-cache';
import type { SessionRecord, Sessions } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { following } from '../system/read-file.js';
import { readSession, sessionFile } from './session-files.js';

export function createSessions({ state }: Paths): Sessions {
  const readers = new LRUCache<string, () => SessionRecord | undefined>({
    max: 1000,
    memoMethod: (file) => following(file, () => readSession(file)),
  });
  return {
    find(id) {
      const file = sessionFile(state, id);
      return Promise.resolve(file === undefined ? undefined : readers.memo(file)());
    },
  };
}
