import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import type { Repositories, Repository, Result, ScratchCopy, TrialTask } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { liveProcesses } from '../processes/process-table.js';
import type { Paths } from '../system/paths.js';
import { changedAt } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';
import { carryWork } from './carry-work.js';
import { Dependencies } from './dependencies.js';
import { exportTree } from './export-tree.js';
import { digest } from './history.js';
import { relocate, removeAll } from './mirror.js';

/** How long a candidate's copy waits for its trial to be resumed. */
const KEPT_MS = 14 * 24 * 3600_000;
const READY = 'ready';

type ScratchCopies = Pick<Repositories, 'copy' | 'copyForCheck' | 'environmentIn' | 'has' | 'remove'> & {
  close(): Promise<void>;
};

function copyIn(holder: string, { folder = '' }: Repository): ScratchCopy {
  const path = join(holder, 'tree');
  return { path, directory: resolve(path, folder) };
}

/** A commit may have deleted the file, or made it a link. */
function addLine(path: string, line: string): void {
  if (existsSync(path) && realpathSync(path) === path) appendFileSync(path, `\n${line}\n`);
}

/** A folder's name starts with the id of the process that needs it, or with `work` if it outlives that. */
export function scratchCopies({ state }: Pick<Paths, 'state'>): ScratchCopies {
  const folder = statePath({ state }, 'copies');
  const own = new Set<string>();
  const dependencies = new Dependencies(newFolder);

  function top(): string {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return realpathSync.native(folder);
  }

  function newFolder(): string {
    const path = mkdtempSync(join(top(), `${process.pid}-`));
    own.add(path);
    return path;
  }

  async function remove({ path }: ScratchCopy): Promise<void> {
    const holder = dirname(path);
    if (dirname(holder) !== top()) return;
    dependencies.takeBack(path);
    await removeAll(join(holder, READY));
    await removeAll(holder);
  }

  async function make(
    repository: Repository,
    task: TrialTask,
    holder: string,
    work?: ScratchCopy,
    added: ReadonlyMap<string, string> = new Map(),
  ): Promise<ScratchCopy> {
    const copy = copyIn(holder, repository);
    try {
      await exportTree(repository.root, task, copy.path);
      mkdirSync(copy.directory, { recursive: true });
      const lent = await dependencies.lend(repository.root, copy.path);
      for (const [path, line] of added) addLine(join(copy.path, path), line);
      if (work) await carryWork(repository, task, work, copy, lent);
      writeFileSync(join(holder, READY), '');
      return copy;
    } catch (error) {
      await remove(copy);
      throw error;
    }
  }

  const attempt = (making: () => Promise<ScratchCopy>): Promise<Result<ScratchCopy>> =>
    making().then(right, (error: unknown) =>
      fail('bad-file', `Cannot make a scratch copy in ${folder}: ${messageOf(error)}`),
    );

  function isAbandoned(name: string): boolean {
    const pid = Number.parseInt(name);
    return Number.isNaN(pid) ? Date.now() - changedAt(join(folder, name)) > KEPT_MS : liveProcesses(pid).length === 0;
  }

  let clearing: Promise<unknown> | undefined;
  const clearAbandoned = (): Promise<unknown> =>
    (clearing ??= Promise.allSettled(
      readdirSync(top())
        .filter(isAbandoned)
        .map((name) => removeAll(join(folder, name))),
    ));

  return {
    copy: (repository, task, name) =>
      attempt(async () => {
        await clearAbandoned();
        const holder = join(top(), `work-${digest(JSON.stringify([repository.root, task.base, task.commit, name]))}`);
        if (existsSync(join(holder, READY))) return copyIn(holder, repository);
        await removeAll(holder);
        return make(repository, task, holder);
      }),
    copyForCheck: (repository, task, work, added) =>
      attempt(async () => {
        await clearAbandoned();
        return make(repository, task, newFolder(), work, added);
      }),
    environmentIn({ root }, { path, directory }, env) {
      const moved = Object.entries(env).flatMap(([name, value]): [string, string][] => {
        if (value === undefined || name === 'OLDPWD') return [];
        // A home folder may itself be a checkout.
        return [[name, /^(HOME$|XDG_)/.test(name) ? value : relocate(value, [[root, path]])]];
      });
      return { ...Object.fromEntries(moved), PWD: directory };
    },
    has: ({ path }) => existsSync(join(dirname(path), READY)),
    remove,
    async close() {
      await Promise.allSettled([...own].map(removeAll));
    },
  };
}
