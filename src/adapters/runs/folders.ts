// The hook uses this too, so it imports nothing heavy.
import { join } from 'node:path';

export const isRunId = (text: string): boolean => /^[0-9a-f]{8}$/.test(text);

export const runsFolder = (state: string): string => join(state, 'runs');

/** Every path of a run comes from here, so no id leads out of the runs' folder. */
export function runFile(state: string, id: string, name = ''): string {
  if (!isRunId(id)) throw new Error(`${JSON.stringify(id)} is not a run id.`);
  return join(runsFolder(state), id, name);
}

export const RUN_RECORD = 'run.json';
export const LEASE = 'lease';
export const SHOWN = 'shown';
export const TASK = 'task.md';
