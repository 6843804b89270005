// Brings a clone to where `npm start` can run, with --tests `npm test`, or with --quick only `npm run test:quick`.
// Uses Node alone: nothing is installed yet.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { findProgram, isMac, missingPackages } from './programs.mjs';
import './refuse-windows.mjs';

const root = join(import.meta.dirname, '..');
const run = (command, args, cwd = root) =>
  execFileSync(command, args, {
    cwd,
    stdio: 'inherit',
    env: { JOBS: 'max', DEBIAN_FRONTEND: 'noninteractive', ...process.env },
  });
const has = (program) => findProgram(program) !== undefined;
const CONDA_FORGE = ['--override-channels', '-c', 'conda-forge'];
const fromCondaForge = (prefix, name) =>
  run(findProgram('micromamba'), ['create', '-qy', '-p', prefix, ...CONDA_FORGE, name]);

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
  if (has('micromamba')) return fromCondaForge(prefix, 'nodejs=22');
  mkdirSync(prefix, { recursive: true });
  run('npm', ['install', '--prefix', prefix, '--loglevel=error', 'node@22']);
  symlinkSync(join('node_modules', 'node', 'bin'), join(prefix, 'bin'));
}

const LLAMA_BUILD = 9222;

/** The pinned build from conda-forge, or else a link to the user's own, which on macOS is Homebrew's. */
function installLlamaServer(prefix) {
  const [program, stamp] = [join(prefix, 'bin', 'llama-server'), join(prefix, `.build-${LLAMA_BUILD}`)];
  if (existsSync(stamp)) return;
  rmSync(prefix, { recursive: true, force: true });
  if (!isMac && has('micromamba')) {
    console.log('Installing llama-server...');
    fromCondaForge(prefix, `llama.cpp=${LLAMA_BUILD}=cpu*`);
    return writeFileSync(stamp, '');
  }
  const own = findProgram('llama-server');
  if (!own) {
    console.error(
      `The tests need llama-server. Install micromamba, with which they fetch it from conda-forge, or put llama.cpp's llama-server on the PATH (build ${LLAMA_BUILD} is the tested one).`,
    );
    process.exit(1);
  }
  mkdirSync(dirname(program), { recursive: true });
  symlinkSync(resolve(own), program);
}

/** Only root installs them unasked, with apt. Anyone else is given the command. */
function installSystemPackages() {
  const { packages, advice } = missingPackages();
  if (packages.length === 0) return;
  if (isMac || process.getuid() !== 0 || !has('apt-get')) {
    console.error(advice);
    process.exit(1);
  }
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-qqy', '--no-install-recommends', ...packages]);
}

/** The tests use node-pty directly, and its package ships this helper for macOS without the execute bit. */
function repairSpawnHelper() {
  const helper = join(root, 'node_modules', 'node-pty', 'prebuilds', `darwin-${process.arch}`, 'spawn-helper');
  if (existsSync(helper)) chmodSync(helper, 0o755);
}

const isForTests = process.argv.includes('--tests');
// First, so that nobody waits through the installs to learn what is missing.
if (isForTests) installSystemPackages();
install(root, 'dependencies (compiling SQLite can take a minute)');
if (isMac) repairSpawnHelper();
if (process.argv.includes('--quick')) process.exit();
install(join(root, 'fixtures', 'programs'), 'the pinned Claude Code');
if (isForTests) {
  const harnesses = join(root, 'fixtures', 'harnesses');
  install(harnesses, 'the pinned harnesses');
  installNodeForPi(join(harnesses, 'node_modules', '.node'));
  installLlamaServer(join(root, 'fixtures', 'programs', 'node_modules', '.llama'));
}
await import('./build.mjs');
