// npm builds a git URL only through `prepare`, yet warns about any tarball that names that script, though it never runs
// it there. So the script goes by another name from `prepack` to `postpack`.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [IN_CLONE, IN_TARBALL] = ['"prepare":', '"prepare:clone":'];
const manifest = join(import.meta.dirname, '..', 'package.json');
const rename = (from, to) => writeFileSync(manifest, readFileSync(manifest, 'utf8').replace(from, to));

if (process.argv[2] === 'before') {
  await import('./prepare.mjs');
  rename(IN_CLONE, IN_TARBALL);
} else rename(IN_TARBALL, IN_CLONE);
