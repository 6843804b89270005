// Where the system programs that the tests need are, on Linux and on macOS.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export const isMac = process.platform === 'darwin';
const PATH = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
const HOMEBREW = process.env.HOMEBREW_PREFIX ? [process.env.HOMEBREW_PREFIX] : ['/opt/homebrew', '/usr/local'];

const newestFirst = (parent, pattern) =>
  (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => pattern.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, 'bin'));

/** Homebrew keeps a formula with a version in its name off the PATH. */
const formula = (pattern) => HOMEBREW.flatMap((prefix) => newestFirst(join(prefix, 'opt'), pattern));

const findIn = (folders, name) => folders.map((folder) => join(folder, name)).find(existsSync);

export const findProgram = (name) => findIn([...PATH, ...HOMEBREW.map((prefix) => join(prefix, 'bin'))], name);

/** One of PostgreSQL's programs, or pgbouncer. Debian keeps them off the PATH. */
export const findPostgresProgram = (name) =>
  findIn([...newestFirst('/usr/lib/postgresql', /^\d/), ...formula(/^postgresql(@\d+)?$/), '/usr/sbin'], name) ??
  findProgram(name);

/** The `openssl` of macOS is LibreSSL, which lacks options that the tests use. */
export const findOpenssl = () => (isMac ? findIn(formula(/^openssl(@[3-9].*)?$/), 'openssl') : findProgram('openssl'));

const findApp = (name) =>
  findIn(['/Applications', join(homedir(), 'Applications')], `${name}.app/Contents/MacOS/${name}`);

export const findBrowser = () =>
  [
    ...(isMac ? ['Google Chrome', 'Chromium'].map(findApp) : []),
    ...['chromium', 'chromium-browser', 'google-chrome'].map(findProgram),
  ].find(Boolean);

/** Each has the name of its package, where the system needs one. */
const NEEDS = [
  { name: 'OpenSSL', find: findOpenssl, apt: 'openssl', brew: 'openssl@3' },
  // A trial is tested on a Python project too.
  { name: 'Python', find: () => findProgram('python3'), apt: 'python3', brew: 'python' },
  { name: 'Chrome or Chromium', find: findBrowser, apt: 'chromium', brew: 'google-chrome' },
  { name: 'PostgreSQL', find: () => findPostgresProgram('initdb'), apt: 'postgresql', brew: 'postgresql@17' },
  { name: 'pgbouncer', find: () => findPostgresProgram('pgbouncer'), apt: 'pgbouncer', brew: 'pgbouncer' },
  // On macOS the harnesses use the system's own sandbox.
  { name: 'bubblewrap', find: () => findProgram('bwrap'), apt: 'bubblewrap' },
  // On Linux it comes from conda-forge.
  { name: 'llama-server', find: () => findProgram('llama-server'), brew: 'llama.cpp' },
];

/** The packages that this machine lacks, and a message with the one command that installs them. */
export function missingPackages() {
  const [manager, command] = isMac ? ['brew', 'brew install'] : ['apt', 'sudo apt-get install'];
  const missing = NEEDS.filter((need) => need[manager] && !need.find());
  const packages = missing.map((need) => need[manager]);
  const names = new Intl.ListFormat('en').format(missing.map(({ name }) => name));
  return { packages, advice: `The tests need ${names}. Install with:\n\n  ${command} ${packages.join(' ')}` };
}
