import type { Snapshot } from '../../ports/index.js';

/** The files that were added, edited or deleted. Gives nothing when the tree could not be watched. */
export function changesBetween(before: Snapshot | undefined, after: Snapshot | undefined): string[] | undefined {
  if (!before || !after) return undefined;
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort();
}

const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

/** The stretch in which two texts differ, as a diff shows it. */
export function changedLines(before: string, after: string): string[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  for (const end of [0, -1])
    while (old.length > 0 && old.at(end) === fresh.at(end)) for (const lines of [old, fresh]) lines.splice(end, 1);
  return [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
}
