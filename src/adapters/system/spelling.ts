import { readdirSync } from 'node:fs';
import { join } from 'node:path';

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return []; // Whoever uses the path meets the same failure, and reports it.
  }
}

/**
 * The path that a disk which ignores case would take `names` below `folder` for. Every disk gets that answer, since a
 * repository with two spellings of one name loses a file when it is checked out on such a disk.
 */
export const asSpelled = (folder: string, ...names: string[]): string =>
  names.reduce((above, name) => {
    const present = namesIn(above);
    const twin = present.includes(name) ? name : present.find((other) => other.toLowerCase() === name.toLowerCase());
    return join(above, twin ?? name);
  }, folder);
