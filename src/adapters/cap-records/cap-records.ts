import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getOrElseW, isRight, right, tryCatch } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import writeFileAtomic from 'write-file-atomic';
import { DAY_MS } from '../../domain/money/amounts.js';
import type { CapRecords, CapState, Result, Worker } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { jsonFile } from '../system/json-file.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { changedAt, readIfPresent } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';
import { STATE_FORMAT } from './state-format.js';

/** A worker's file is this far behind at most, so that few turns write. */
const REWRITE_AFTER_MS = 30_000;
const FORGET_AFTER_MS = 7 * DAY_MS;

const StoredWorker = t.type({ version: t.literal(1), id: t.string, at: t.number, folders: t.array(t.string) });

/** A failure of the disk must not stop agents. */
const quietly = <A>(work: () => A): A | undefined => getOrElseW(() => undefined)(tryCatch(work, messageOf));

function write(path: string, value: object, fsync: boolean): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, `${JSON.stringify(value)}\n`, { mode: 0o600, fsync });
}

function readWorker(file: string): Worker | undefined {
  const stored = quietly(() => existsSync(file) && parseJson(readIfPresent(file) ?? ''));
  return StoredWorker.is(stored) ? stored : undefined;
}

/** Worktrees come and go. */
function withoutGoneFolders({ machine, projects, folders }: CapState, workers: readonly Worker[]): CapState {
  const inUse = new Set(workers.flatMap((worker) => worker.folders));
  const left = [...folders].filter(([folder]) => inUse.has(folder) || existsSync(folder));
  const configs = new Set(left.flatMap(([, { kept }]) => kept));
  return { machine, folders: new Map(left), projects: new Map([...projects].filter(([path]) => configs.has(path))) };
}

export function createCapRecords(paths: Paths): CapRecords {
  const [path, folder] = [join(paths.state, 'caps.json'), join(paths.state, 'at-work')];
  const file = jsonFile(path, STATE_FORMAT);
  const fileOf = (id: string): string => join(folder, `${hash('sha256', id)}.json`);
  /** Only one process speaks for a worker, so these are never stale. */
  const own = new Map<string, Worker>();
  const written = new Map<string, Worker>();
  let lastRead = STATE_FORMAT.empty;
  let unsaved: { readonly state: CapState; readonly over: Result<CapState> } | undefined;

  function workers(): Worker[] {
    const names = quietly(() => readdirSync(folder)) ?? [];
    const stored = names.flatMap((name) => readWorker(join(folder, name)) ?? []);
    return [...own.values(), ...stored.filter(({ id }) => !own.has(id))];
  }

  function removeWorker(id: string): void {
    own.delete(id);
    written.delete(id);
    const file = fileOf(id);
    if (existsSync(file)) quietly(() => rmSync(file));
  }

  return {
    workers,
    removeWorker,
    worker: (id) => own.get(id) ?? readWorker(fileOf(id)),

    setWorker(worker, canAct) {
      own.set(worker.id, worker);
      const last = written.get(worker.id);
      const isRecent = last && Math.abs(worker.at - last.at) < REWRITE_AFTER_MS;
      if (!canAct || (isRecent && last.folders.length === worker.folders.length)) return;
      written.set(worker.id, worker);
      quietly(() => write(fileOf(worker.id), { version: 1, ...worker }, false));
    },

    read() {
      const stored = file.read();
      if (unsaved?.over === stored) return right(unsaved.state);
      // Deleting the file confirms nothing to a process that has read it.
      if (isRight(stored) && stored.right !== STATE_FORMAT.empty) lastRead = stored.right;
      return isRight(stored) ? right(lastRead) : stored;
    },

    // No lock, which a full disk would make every turn wait for. The next look repeats a change that a race has lost.
    save(state) {
      for (const { id, at } of workers()) if (at < Date.now() - FORGET_AFTER_MS) removeWorker(id);
      const stored = STATE_FORMAT.store(withoutGoneFolders(state, workers()));
      const saved = tryCatch(() => write(path, stored, true), messageOf);
      unsaved = isRight(saved) ? undefined : { state, over: file.read() };
      return isRight(saved) ? saved : fail('bad-file', `Cannot write ${path}: ${saved.left}`);
    },

    changedAt(configs) {
      const trust = statePath(paths, 'trust');
      return Math.max(...[...configs, ...(existsSync(trust) ? [trust] : [])].map(changedAt));
    },
  };
}
