import { join } from 'node:path';
import * as t from 'io-ts';
import type { Finding, Repositories, Repository } from '../../ports/index.js';
import { jsonFile, type JsonFile } from '../system/json-file.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { commitsOf, digest, findRepository } from './history.js';
import { scratchCopies } from './scratch-copies.js';
import { readTasks } from './task-file.js';

const finding = t.keyof({ suitable: 0, 'passes-before': 0, 'fails-after': 0, flaky: 0, 'timed-out': 0 });
const codec = t.type({ version: t.literal(1), findings: t.record(t.string, finding) });

export function createRepositories(paths: Pick<Paths, 'state'>): Repositories & { close(): Promise<void> } {
  // By checkout, since another one has other dependencies.
  const fileOf = ({ root, folder = '' }: Repository): JsonFile<Record<string, Finding>> =>
    jsonFile(join(statePath(paths, 'caches'), `tasks-${digest(join(root, folder))}.json`), {
      codec,
      empty: {},
      load: ({ findings }) => findings,
      store: (findings) => ({ version: 1 as const, findings }),
    });

  return {
    ...scratchCopies(paths),
    find: findRepository,
    commits: commitsOf,
    readTasks,
    // Findings that cannot be read or kept only cost the time to find them again.
    findings(repository) {
      const kept = fileOf(repository).read();
      return new Map(kept._tag === 'Right' ? Object.entries(kept.right) : []);
    },
    async keepFinding(repository, task, found) {
      await fileOf(repository).change((findings) => ({ ...findings, [task]: found }));
    },
  };
}
