// The project may be a stranger's, and a model has been at work in it, so nothing in `.sonata/` is followed or read.
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunOrder } from '../../ports/index.js';

const IGNORE_ALL = '*\n';

const statsOf = (path: string): ReturnType<typeof lstatSync> => lstatSync(path, { throwIfNoEntry: false });

const parentsOf = ({ root }: RunOrder): [string, string] => [join(root, '.sonata'), join(root, '.sonata', 'runs')];

export function removeCopy(order: RunOrder): void {
  const parents = parentsOf(order);
  if (parents.every((folder) => statsOf(folder)?.isDirectory()))
    rmSync(join(parents[1], order.id), { recursive: true, force: true });
}

/** Throws when something other than a folder is in the way. */
export function writeCopy(order: RunOrder, files: Readonly<Record<string, string>>): void {
  const [top, runs] = parentsOf(order);
  for (const folder of [top, runs]) {
    if (!statsOf(folder)) mkdirSync(folder, { recursive: folder === runs });
    if (!statsOf(folder)?.isDirectory()) throw new Error(`${folder} is not a plain folder`);
  }
  if (!statsOf(join(top, '.gitignore'))) writeFileSync(join(top, '.gitignore'), IGNORE_ALL, { flag: 'wx' });
  removeCopy(order);
  mkdirSync(join(runs, order.id), { mode: 0o700 });
  // The .gitignore above may be the repository's own.
  for (const [name, text] of Object.entries({ '.gitignore': IGNORE_ALL, ...files }))
    writeFileSync(join(runs, order.id, name), text, { flag: 'wx' });
}
