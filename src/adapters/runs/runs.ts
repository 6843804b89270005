import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getOrElseW, right } from 'fp-ts/lib/Either.js';
import { isWithin } from '../../domain/delegation/access.js';
import type { Result, Run, Runs } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { readCalls, sessionFile } from '../claude-code/session-files.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { errorCode, readIfPresent } from '../system/read-file.js';
import { withLock, writePrivateFile } from '../system/write-file.js';
import { runnerFiles } from './runner-files.js';
import { isRunId, RUN_RECORD, runFile, runsFolder, SHOWN, TASK } from './folders.js';
import { removeCopy, writeCopy } from './project-copy.js';
import { appendToLog, takeUnread } from './run-log.js';
import { decodeRun, VERSION } from './stored.js';

const [LOG, CANCEL, ANSWER] = ['harness.log', 'cancel', 'answer-'];
const DEEPLY = { recursive: true, force: true, maxRetries: 3 };

export function createRuns({ state }: Pick<Paths, 'state'>): Runs {
  const file = (id: string, name?: string): string => runFile(state, id, name);
  // Apart from what controls the run, since a harness may be allowed to write here.
  const scratchOf = (id: string): string => join(state, 'scratch', id);
  // An empty file for each run that has not ended, so that the status line reads no other run.
  const openFolder = join(state, 'open-runs');
  const unmark = (id: string): Promise<void> => rm(join(openFolder, id), { force: true }).catch(() => undefined);
  const recordOf = (run: Run): string => `${JSON.stringify({ version: VERSION, ...run }, null, 2)}\n`;
  const write = (run: Run): Promise<void> => writePrivateFile(file(run.order.id, RUN_RECORD), recordOf(run));
  const logOf = (id: string): string => readIfPresent(file(id, LOG)) ?? '';

  function read(id: string): Result<Run> {
    const text = isRunId(id) ? readIfPresent(file(id, RUN_RECORD)) : undefined;
    if (text === undefined)
      return fail('not-found', `There is no run ${JSON.stringify(id.slice(0, 40))}. \`sonata runs\` lists them.`);
    const run = decodeRun(parseJson(text));
    if (run?.order.id === id) return right(run);
    return fail('bad-file', `${file(id, RUN_RECORD)} is damaged, or a newer sonata wrote it. Upgrade, or delete it.`);
  }

  async function runsNamedIn(folder: string): Promise<Run[]> {
    const ids = existsSync(folder) ? await readdir(folder) : [];
    const runs = ids.map(read).flatMap(getOrElseW(() => []));
    return runs.sort((a, b) => b.order.startedAt - a.order.startedAt);
  }

  return {
    ...runnerFiles(state),
    newId: () => randomBytes(4).toString('hex'),
    isInside: (directory) => isWithin(directory, existsSync(state) ? realpathSync.native(state) : state),
    async create(run, task) {
      try {
        await mkdir(runsFolder(state), { recursive: true, mode: 0o700 });
        await mkdir(file(run.order.id), { mode: 0o700 });
        await writeFile(file(run.order.id, TASK), task, { mode: 0o600 });
        await mkdir(openFolder, { recursive: true, mode: 0o700 });
        if (!run.status.end) await writeFile(join(openFolder, run.order.id), '', { mode: 0o600 });
        await write(run);
        return right(undefined);
      } catch (error) {
        const fix = 'Make it writable, or run sonata outside the sandbox';
        return fail('bad-file', `Cannot write to ${runsFolder(state)}: ${messageOf(error)}. ${fix}.`);
      }
    },
    find: (id) => Promise.resolve(read(id)),
    list: () => runsNamedIn(runsFolder(state)),
    unended: async () => (await runsNamedIn(openFolder)).filter(({ status }) => !status.end),
    taskOf: (id) => readFile(file(id, TASK), 'utf8'),
    async save(id, status) {
      const run = read(id);
      if (run._tag === 'Left') throw new Error(run.left.message);
      if (run.right.status.end && !status.end)
        throw new Error('its supervisor was silent for so long that the run was ended');
      await write({ order: run.right.order, status });
      if (status.end) await unmark(id);
    },
    appendLog: (id, line) => appendToLog(file(id, LOG), line),
    log: (id) => Promise.resolve(logOf(id)),
    unreadLog: (id) => Promise.resolve(takeUnread(file(id, LOG))),
    async inbox(id) {
      const names = await readdir(file(id));
      const answers = new Map<number, boolean>();
      for (const name of names.filter((each) => each.startsWith(ANSWER)))
        answers.set(Number(name.slice(ANSWER.length)), (await readlink(file(id, name))) === 'yes');
      const shown = names.includes(SHOWN) ? Number(await readFile(file(id, SHOWN), 'utf8')) : undefined;
      return { answers, isCancelled: names.includes(CANCEL), shown };
    },
    // A link comes into being whole, and only once.
    answer: (id, approval, isApproved) =>
      symlink(isApproved ? 'yes' : 'no', file(id, `${ANSWER}${approval}`)).then(
        () => true,
        (error: unknown) => (errorCode(error) === 'EEXIST' ? false : Promise.reject(error as Error)),
      ),
    markShown: (id, approval) => writePrivateFile(file(id, SHOWN), String(approval)),
    requestCancel: (id) => writeFile(file(id, CANCEL), ''),
    async freshScratch(id) {
      await rm(scratchOf(id), DEEPLY);
      await mkdir(scratchOf(id), { recursive: true, mode: 0o700 });
      return scratchOf(id);
    },
    async archive(run) {
      const { id } = run.order;
      try {
        await rm(scratchOf(id), DEEPLY);
        if (run.order.trial) return;
        writeCopy(run.order, {
          'meta.json': recordOf(run),
          'report.md': `${run.status.end?.report ?? ''}\n`,
          [LOG]: logOf(id),
        });
      } catch (error) {
        appendToLog(file(id, LOG), `== no copy in .sonata/: ${messageOf(error)}`);
      }
    },
    async remove(order) {
      removeCopy(order);
      await rm(scratchOf(order.id), DEEPLY);
      await rm(file(order.id), DEEPLY);
      await unmark(order.id);
    },
    exclusively: (id, work) => withLock(file(id, RUN_RECORD), work),
    announcedIn(session) {
      const record = sessionFile(state, session);
      return Promise.resolve(record === undefined ? [] : readCalls(record));
    },
  };
}
