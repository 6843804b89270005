import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { HarnessTask } from '../../ports/index.js';

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A relative path is never tried, since it would name a file of the repository's. */
export function findProgram(program: string, env: HarnessTask['env']): string | undefined {
  const places = program.includes('/') ? [program] : env.PATH?.split(delimiter).map((folder) => join(folder, program));
  return places?.find((path) => isAbsolute(path) && isExecutable(path));
}
