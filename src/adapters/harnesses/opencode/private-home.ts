import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { HarnessTask } from '../../../ports/index.js';
import { readIfPresent } from '../../system/read-file.js';

type Env = HarnessTask['env'];

/** In the order in which opencode merges them. */
const CONFIG_FILES = ['config.json', 'opencode.json', 'opencode.jsonc'];
/** What opencode writes in a config folder, besides. */
const MANAGED = ['config', '.gitignore', 'package.json', 'package-lock.json', 'bun.lock'];
/** Tells opencode that its plugin library is installed, or it would download that for every run. */
const LOCK_FILE = JSON.stringify({ packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } });

function linkEntries(from: string, to: string, isLinked: (name: string) => boolean): void {
  mkdirSync(to, { recursive: true });
  const names = existsSync(from) ? readdirSync(from) : [];
  for (const name of names.filter(isLinked)) symlinkSync(join(from, name), join(to, name));
}

function copyText(from: string, to: string): string[] {
  const text = readIfPresent(from);
  if (text === undefined) return [];
  writeFileSync(to, text, { mode: 0o600 });
  return [text];
}

/** Copies the configs, which opencode edits, and links what they may refer to. Gives their texts. */
function mirrorConfig(from: string, to: string, files = CONFIG_FILES): string[] {
  linkEntries(from, to, (name) => !files.includes(name) && !MANAGED.includes(name));
  if (!existsSync(join(to, 'node_modules'))) mkdirSync(join(to, 'node_modules'));
  writeFileSync(join(to, 'package-lock.json'), LOCK_FILE);
  return files.flatMap((name) => copyText(join(from, name), join(to, name)));
}

export interface PrivateHome {
  /** The variables that send opencode there. */
  readonly env: Env;
  /** The texts of the user's configs, the weakest first. */
  readonly configs: readonly string[];
}

/** Gives opencode the user's configs and logins, and a store of its own. Its cache of downloads stays shared. */
export function privateHome(scratch: string, home: string, env: Env): PrivateHome {
  const users = {
    config: env.XDG_CONFIG_HOME || join(home, '.config'),
    data: env.XDG_DATA_HOME || join(home, '.local', 'share'),
  };
  const own = (...parts: string[]): string => join(scratch, 'opencode', ...parts);
  for (const [kind, folder] of Object.entries(users)) linkEntries(folder, own(kind), (name) => name !== 'opencode');
  // A link, so that a login that the run renews stays valid for the user.
  linkEntries(join(users.data, 'opencode'), own('data', 'opencode'), (name) => name.endsWith('.json'));

  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_DIR: folder } = env;
  const fileName = basename(file ?? '');
  return {
    configs: [
      ...mirrorConfig(join(users.config, 'opencode'), own('config', 'opencode')),
      ...(file ? mirrorConfig(dirname(file), own('file'), [fileName]) : []),
      ...mirrorConfig(join(home, '.opencode'), own('home', '.opencode')),
      ...(folder ? mirrorConfig(folder, own('folder')) : []),
    ],
    env: {
      XDG_CONFIG_HOME: own('config'),
      XDG_DATA_HOME: own('data'),
      XDG_STATE_HOME: own('state'),
      // The one way to move ~/.opencode without moving HOME, where cloud logins are.
      OPENCODE_TEST_HOME: own('home'),
      OPENCODE_CONFIG: file && own('file', fileName),
      OPENCODE_CONFIG_DIR: folder && own('folder'),
      OPENCODE_DB: ':memory:',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    },
  };
}
