// Brings a clone to where `npm start` and `npm test` can run. Uses Node alone, since nothing is installed yet.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

function install(folder, what) {
  const stamp = join(folder, 'node_modules', '.installed-from');
  const lock = readFileSync(join(folder, 'package-lock.json'));
  const wanted = createHash('sha256').update(lock).update(process.versions.modules).digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.log(`Installing ${what}...`);
  execSync('npm ci --include=dev --loglevel=error', {
    cwd: folder,
    stdio: 'inherit',
    env: { JOBS: 'max', ...process.env },
  });
  writeFileSync(stamp, wanted);
}

install(root, 'dependencies (compiling SQLite can take a minute)');
install(join(root, 'fixtures', 'programs'), 'the pinned programs that tests drive');
await import('./build.mjs');
