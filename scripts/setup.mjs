// Brings a clone to where `npm start` can run, with --tests `npm test`, or with --quick only `npm run test:quick`.
// Uses Node alone: nothing is installed yet.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { findPostgresProgram } from './postgres-programs.mjs';

const root = join(import.meta.dirname, '..');
const run = (command, args, cwd = root) =>
  execFileSync(command, args, {
    cwd,
    stdio: 'inherit',
    env: { JOBS: 'max', DEBIAN_FRONTEND: 'noninteractive', ...process.env },
  });
const pathOf = (program) => spawnSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).stdout.trim();
const has = (program) => pathOf(program) !== '';

/** The harnesses are pinned exactly but have no lockfile: `npm ci` refuses one that lacks any platform's binary. */
function install(folder, what) {
  const isLocked = existsSync(join(folder, 'package-lock.json'));
  const stamp = join(folder, 'node_modules', '.installed-from');
  const pins = readFileSync(join(folder, isLocked ? 'package-lock.json' : 'package.json'));
  const wanted = createHash('sha256').update(pins).update(process.versions.modules).digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.log(`Installing ${what}...`);
  run('npm', [...(isLocked ? ['ci'] : ['install', '--no-package-lock']), '--include=dev', '--loglevel=error'], folder);
  writeFileSync(stamp, wanted);
}

/** pi needs Node 22.19. conda-forge's build is preferred to the one repackaged on npm. */
function installNodeForPi(prefix) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 19) || existsSync(join(prefix, 'bin', 'node'))) return;
  console.log('Installing Node 22 for pi...');
  if (has('micromamba')) return run('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'nodejs=22']);
  mkdirSync(prefix, { recursive: true });
  run('npm', ['install', '--prefix', prefix, '--loglevel=error', 'node@22']);
  symlinkSync(join('node_modules', 'node', 'bin'), join(prefix, 'bin'));
}

const LLAMA_BUILD = 9222;

/** The pinned build from conda-forge, or else a link to the user's own. */
function installLlamaServer(prefix) {
  const [program, stamp] = [join(prefix, 'bin', 'llama-server'), join(prefix, `.build-${LLAMA_BUILD}`)];
  if (existsSync(stamp)) return;
  rmSync(prefix, { recursive: true, force: true });
  if (has('micromamba')) {
    console.log('Installing llama-server...');
    const channel = ['--override-channels', '-c', 'conda-forge'];
    run('micromamba', ['create', '-qy', '-p', prefix, ...channel, `llama.cpp=${LLAMA_BUILD}=cpu*`]);
    return writeFileSync(stamp, '');
  }
  const own = pathOf('llama-server');
  if (!own) {
    console.error(
      `The tests need llama-server. Install micromamba, with which they fetch it from conda-forge, or put llama.cpp's llama-server on the PATH (build ${LLAMA_BUILD} is the tested one).`,
    );
    process.exit(1);
  }
  mkdirSync(dirname(program), { recursive: true });
  symlinkSync(resolve(own), program);
}

/** Takes Debian's package names, each with whether its program is there. */
function installSystemPackages(packages) {
  const missing = Object.keys(packages).filter((name) => !packages[name]);
  if (missing.length === 0) return;
  if (process.getuid() !== 0 || !has('apt-get')) {
    console.error(
      `The tests need ${new Intl.ListFormat('en').format(missing)}. Install with, for example: sudo apt-get install ${missing.join(' ')}`,
    );
    process.exit(1);
  }
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-qqy', '--no-install-recommends', ...missing]);
}

install(root, 'dependencies (compiling SQLite can take a minute)');
if (process.argv.includes('--quick')) process.exit();
install(join(root, 'fixtures', 'programs'), 'the pinned Claude Code');
if (process.argv.includes('--tests')) {
  const harnesses = join(root, 'fixtures', 'harnesses');
  install(harnesses, 'the pinned harnesses');
  installNodeForPi(join(harnesses, 'node_modules', '.node'));
  installLlamaServer(join(root, 'fixtures', 'programs', 'node_modules', '.llama'));
  installSystemPackages({
    openssl: has('openssl'),
    // A trial is tested on a Python project too.
    python3: has('python3'),
    chromium: ['chromium', 'chromium-browser', 'google-chrome'].some(has),
    postgresql: findPostgresProgram('initdb') !== undefined,
    pgbouncer: findPostgresProgram('pgbouncer') !== undefined,
    ...(process.platform === 'linux' && { bubblewrap: has('bwrap') }),
  });
}
await import('./build.mjs');
