// npm runs this to build a package from a clone or a git URL, and does not always install the build's tools first.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import './refuse-windows.mjs';

const root = join(import.meta.dirname, '..');
if (!existsSync(join(root, 'node_modules', 'esbuild'))) {
  const here = ['--global=false', '--prefix', root, '--dry-run=false'];
  // Standard output is left to `npm pack`, which prints the tarball's name there.
  execFileSync('npm', ['ci', ...here, '--include=dev', '--ignore-scripts', '--loglevel=error'], {
    cwd: root,
    // A global install passes this on, and npm refuses it in a project.
    env: { ...process.env, npm_config_allow_scripts: undefined },
    stdio: ['ignore', 2, 2],
  });
}
await import('./build.mjs');
