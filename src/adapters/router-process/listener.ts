// Who listens on a port, by the word of the operating system and not the listener's own.
import { spawnSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { ps } from '../system/ps.js';
import { readIfReadable } from '../system/read-file.js';

export interface Listener {
  readonly uid: number;
  /** Absent where this user may not see it. */
  readonly pid?: number;
  readonly program?: string;
}

export interface Invocation {
  readonly commandLine: string;
  /** The environment that it started with. */
  readonly env: NodeJS.ProcessEnv;
}

/** The process has exited, or is another user's. */
function unlessHidden<A>(read: () => A): A | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const readProc = (path: string): string => readIfReadable(`/proc/${path}`) ?? '';

const outputOf = (program: string, ...args: string[]): string =>
  unlessHidden(() => spawnSync(program, args, { encoding: 'utf8', timeout: 5000 }).stdout.trim()) ?? '';

/** The addresses that take a connection to 127.0.0.1, in the order in which they do: itself, then any address. */
const PROC_ADDRESSES = ['0100007F', '0000000000000000FFFF00000100007F', '0'.repeat(8), '0'.repeat(32)];
const LSOF_ADDRESSES = ['127.0.0.1', '*'];
const LISTENING = '0A';

const holds = (pid: string, socket: string): boolean =>
  (unlessHidden(() => readdirSync(`/proc/${pid}/fd`)) ?? []).some(
    (fd) => unlessHidden(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === socket,
  );

function listenerByProc(port: number): Listener | undefined {
  const hex = port.toString(16).toUpperCase().padStart(4, '0');
  const rows = (readProc('net/tcp') + readProc('net/tcp6')).split('\n').map((line) => line.trim().split(/\s+/));
  const [row] = PROC_ADDRESSES.flatMap((address) =>
    rows.filter(([, local, , state]) => local === `${address}:${hex}` && state === LISTENING),
  );
  if (!row) return undefined;
  const [uid, inode = ''] = [Number(row[7]), row[9]];
  const pid = readdirSync('/proc').find((name) => /^\d+$/.test(name) && holds(name, `socket:[${inode}]`));
  return pid === undefined ? { uid } : { uid, pid: Number(pid), program: readProc(`${pid}/comm`).trim() };
}

/** lsof gives a line for each field, marked by its first letter, and shows only this user's processes. */
function listenerByLsof(port: number): Listener | undefined {
  const processes = outputOf('/usr/sbin/lsof', '-nP', `-iTCP:${port}`, '-sTCP:LISTEN', '-Fpcun')
    .split(/^(?=p)/m)
    .map((text) => text.split('\n'));
  const [lines] = LSOF_ADDRESSES.flatMap((address) => processes.filter((each) => each.includes(`n${address}:${port}`)));
  const field = (mark: string): string | undefined => lines?.find((line) => line.startsWith(mark))?.slice(1);
  return lines && { uid: Number(field('u')), pid: Number(field('p')), program: field('c') };
}

export const listenerOn = (port: number): Listener | undefined =>
  process.platform === 'linux' ? listenerByProc(port) : listenerByLsof(port);

const variablesOf = (pairs: readonly string[]): NodeJS.ProcessEnv =>
  Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));

export function invocationOf(pid: number): Invocation {
  if (process.platform === 'linux')
    return {
      commandLine: readProc(`${pid}/cmdline`).replaceAll('\0', ' ').trim(),
      env: variablesOf(readProc(`${pid}/environ`).split('\0')),
    };
  const commandOf = (flags: string): string =>
    unlessHidden(() => ps(flags, '-o', 'command=', '-p', String(pid)).trim()) ?? '';
  const commandLine = commandOf('-ww');
  // With -E the variables follow the arguments, and only spaces part them.
  const variables = commandOf('-Eww').slice(commandLine.length);
  return { commandLine, env: variablesOf(variables.split(/ (?=\w+=)/)) };
}
