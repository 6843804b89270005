import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse, stringify, TomlError } from 'smol-toml';
import type { HarnessTask } from '../../../ports/index.js';
import { readIfPresent } from '../../system/read-file.js';

type Env = HarnessTask['env'];
export type Table = Record<string, unknown>;

const KEY_FILES = ['.env', 'credentials'];

export const usersHome = (home: string, env: Env): string => env.REASONIX_HOME || join(home, '.reasonix');

export const keyFilesIn = (folder: string): string[] =>
  KEY_FILES.map((name) => join(folder, name)).filter((path) => existsSync(path));

export function readConfig(folder: string): Table {
  const path = join(folder, 'config.toml');
  try {
    // Whole numbers stay apart from floats, as reasonix refuses one for the other.
    return parse(readIfPresent(path)?.replace(/^\uFEFF/, '') ?? '', { integersAsBigInt: true });
  } catch (error) {
    // The parser's message quotes the text, which may hold a key.
    if (error instanceof TomlError)
      throw new Error(`${path}:${error.line} is not valid TOML. Correct it.`, { cause: error });
    throw error;
  }
}

/** A home that reasonix may migrate and fill, with the user's keys. Gives the variables that send it there. */
export function privateHome(scratch: string, users: string, config: Table): Env {
  const own = join(scratch, 'reasonix');
  mkdirSync(own);
  writeFileSync(join(own, 'config.toml'), stringify(config, { numbersAsFloat: true }), { mode: 0o600 });
  for (const path of keyFilesIn(users)) symlinkSync(path, join(own, basename(path)));
  // Its lock files, a few for each path that it writes, follow only the XDG variable.
  const cache = join(own, 'cache');
  return { REASONIX_HOME: own, REASONIX_STATE_HOME: own, REASONIX_CACHE_HOME: cache, XDG_CACHE_HOME: cache };
}
