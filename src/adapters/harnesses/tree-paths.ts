import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { isGuarded } from './guarded-files.js';

/** Where a write would land, through links, though the file may not exist yet. Throws for a dangling link. */
const landingOf = (path: string): string =>
  lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync.native(path)
    : join(landingOf(dirname(path)), basename(path));

/** The steps from the directory to where a path really leads, or undefined when that is outside it. */
function stepsTo(directory: string, path: string): string[] | undefined {
  try {
    const landing = landingOf(isAbsolute(path) ? path : directory + sep + path);
    const steps = relative(realpathSync.native(directory), landing).split(sep);
    return steps[0] === '..' ? undefined : steps;
  } catch {
    return undefined;
  }
}

export const isInside = (directory: string, path: string): boolean => stepsTo(directory, path) !== undefined;

/** Whether a run with edit access may write there unasked. A guarded name counts also when it is a link to a plain one. */
export function isWorkingFile(directory: string, path: string): boolean {
  const named = relative(directory, resolve(directory, path)).split(sep);
  const steps = stepsTo(directory, path);
  return steps !== undefined && ![...steps, ...(named[0] === '..' ? [] : named)].some(isGuarded);
}
