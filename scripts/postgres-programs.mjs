import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const newestFirst = (parent, pattern) =>
  (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => pattern.test(name))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, 'bin'));

/** The path of one of PostgreSQL's programs, or of pgbouncer. Debian and Homebrew keep them off the PATH. */
export const findPostgresProgram = (name) =>
  [
    ...newestFirst('/usr/lib/postgresql', /^\d/),
    ...(process.env.PATH ?? '').split(delimiter).filter(Boolean),
    ...['/opt/homebrew/opt', '/usr/local/opt'].flatMap((parent) => newestFirst(parent, /^postgresql(@\d+)?$/)),
    '/usr/sbin',
  ]
    .map((folder) => join(folder, name))
    .find(existsSync);
