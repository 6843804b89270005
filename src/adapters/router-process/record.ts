import type { RunningRouter } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';
import { routerRecordPath, type Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';
import { Identity } from './proof.js';

/** The router that last started, which may be gone. */
export function recordedRouter(paths: Paths): RunningRouter | undefined {
  const stored = parseJson(readIfReadable(routerRecordPath(paths)) ?? '');
  return Identity.is(stored) ? stored : undefined;
}
