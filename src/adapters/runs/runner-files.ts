// What runs have found out about their candidates, for later runs.
import { join } from 'node:path';
import * as t from 'io-ts';
import type { Runs } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';
import { readIfPresent } from '../system/read-file.js';
import { withLock, writePrivateFile } from '../system/write-file.js';

const VERSION = 1;
const CoolDown = t.type({ runner: t.string, since: t.number, ms: t.number, count: t.number, cause: t.string });
const Pace = t.type({ runner: t.string, silentSeconds: t.array(t.number) });

interface ListFile<A> {
  readonly read: () => Promise<A[]>;
  readonly change: (change: (all: A[]) => A[]) => Promise<void>;
}

/** A file that is damaged counts as empty: all that is lost is one try of each candidate. */
function listFile<A>(path: string, field: string, entry: t.Type<A>): ListFile<A> {
  const read = (): A[] => {
    const stored = parseJson(readIfPresent(path) ?? '');
    const list = t.UnknownRecord.is(stored) && stored.version === VERSION ? stored[field] : undefined;
    return t.array(entry).is(list) ? list : [];
  };
  return {
    read: () => Promise.resolve().then(read),
    change: (change) =>
      withLock(path, () =>
        writePrivateFile(path, `${JSON.stringify({ version: VERSION, [field]: change(read()) })}\n`),
      ),
  };
}

export function runnerFiles(state: string): Pick<Runs, 'coolDowns' | 'changeCoolDowns' | 'paces' | 'changePaces'> {
  const coolDowns = listFile(join(state, 'dispatch-cool-downs.json'), 'coolDowns', CoolDown);
  const paces = listFile(join(state, 'dispatch-paces.json'), 'paces', Pace);
  return { coolDowns: coolDowns.read, changeCoolDowns: coolDowns.change, paces: paces.read, changePaces: paces.change };
}
