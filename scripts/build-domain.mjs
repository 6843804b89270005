// Emits src/domain with src/ports as the package @sonata/domain, into the folder given or dist/domain.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = join(import.meta.dirname, '..');
const out = resolve(process.argv[2] ?? join(root, 'dist', 'domain'));
const { version, engines, dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

rmSync(join(out, 'lib'), { recursive: true, force: true });
const tsc = join(root, 'node_modules', 'typescript', 'bin', 'tsc');
execFileSync(
  process.execPath,
  [tsc, '-p', join(root, 'src', 'domain', 'tsconfig.package.json'), '--outDir', join(out, 'lib')],
  { stdio: 'inherit' },
);

const entry = (path) => ({ types: `./lib/domain/${path}.d.ts`, default: `./lib/domain/${path}.js` });
const manifest = {
  name: '@sonata/domain',
  version,
  description: "Sonata's pure rules: config, ranking, fallback, pricing and caps, with fake ports to test them on.",
  type: 'module',
  engines,
  exports: { '.': entry('index'), './testing': entry('testing/index') },
  dependencies: { 'fp-ts': dependencies['fp-ts'], 'io-ts': dependencies['io-ts'] },
};
writeFileSync(join(out, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
// The manual's other pages are not in this package, so links to them become plain text.
const readme = readFileSync(join(root, 'docs', 'library.md'), 'utf8').replaceAll(
  /\[([^\]]+)\]\([\w-]+\.md[^)]*\)/g,
  '$1',
);
writeFileSync(join(out, 'README.md'), readme);
