import { join } from 'node:path';
import * as t from 'io-ts';
import type { RunCoolDown, Runs } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';
import { readIfPresent } from '../system/read-file.js';
import { withLock, writePrivateFile } from '../system/write-file.js';

const VERSION = 1;
const Stored = t.type({
  version: t.literal(VERSION),
  coolDowns: t.array(t.type({ runner: t.string, since: t.number, ms: t.number, cause: t.string })),
});

/** A file that is damaged counts as empty: all that is lost is one try of each candidate. */
export function coolDownFile(state: string): Pick<Runs, 'coolDowns' | 'changeCoolDowns'> {
  const path = join(state, 'dispatch-cool-downs.json');
  const read = (): RunCoolDown[] => {
    const stored = parseJson(readIfPresent(path) ?? '');
    return Stored.is(stored) ? stored.coolDowns : [];
  };
  return {
    coolDowns: () => Promise.resolve().then(read),
    changeCoolDowns: (change) =>
      withLock(path, () =>
        writePrivateFile(path, `${JSON.stringify({ version: VERSION, coolDowns: change(read()) })}\n`),
      ),
  };
}
