import { access, constants, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { StateFile, StateFileName } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { errorCode } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';

const GROUP_AND_OTHERS = 0o077;

/** What is missing would be made in the nearest folder above it. */
const unwritableAt = (path: string): Promise<string | undefined> =>
  access(path, constants.W_OK).then(
    () => undefined,
    (error: unknown) => (errorCode(error) === 'ENOENT' ? unwritableAt(dirname(path)) : path),
  );

export async function stateFile(paths: Paths, name: StateFileName): Promise<StateFile> {
  const path = statePath(paths, name);
  const stats = await stat(path).catch(() => undefined);
  return {
    path,
    exists: stats !== undefined,
    isShared: ((stats?.mode ?? 0) & GROUP_AND_OTHERS) !== 0,
    unwritable: (await unwritableAt(paths.state)) ?? (await unwritableAt(path)),
  };
}
