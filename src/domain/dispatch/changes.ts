import type { Snapshot } from '../../ports/index.js';

/** The files that were added, edited or deleted. Gives nothing when the tree could not be watched. */
export function changesBetween(before: Snapshot | undefined, after: Snapshot | undefined): string[] | undefined {
  if (!before || !after) return undefined;
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort();
}
