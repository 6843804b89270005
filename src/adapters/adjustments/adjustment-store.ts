import * as t from 'io-ts';
import type { ModelAdjustments, AdjustmentStore, Needs } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';
import { isModelAdjustments } from './stored-adjustments.js';

const StoredFile = t.type({ version: t.literal(1), models: t.UnknownArray });

/** A file that is damaged, or cannot be written, costs only the refusals from which it is learned again. */
export function createAdjustmentStore(paths: Pick<Paths, 'state'>, { clock }: Needs<'clock'>): AdjustmentStore {
  const path = statePath(paths, 'adjustments');
  let writing = Promise.resolve();

  function all(): ModelAdjustments[] {
    const stored = parseJson(readIfReadable(path) ?? '');
    const models = StoredFile.is(stored) ? stored.models.filter(isModelAdjustments) : [];
    return models.filter(({ expiresAt }) => expiresAt > clock.now());
  }

  async function write(entry: ModelAdjustments): Promise<void> {
    const { writePrivateFile } = await import('../system/write-file.js');
    const models = [...all().filter(({ identity }) => identity !== entry.identity), entry];
    await writePrivateFile(path, `${JSON.stringify({ version: 1, models }, null, 2)}\n`);
  }

  return { path, all, save: (entry) => (writing = writing.then(() => write(entry)).catch(() => undefined)) };
}
