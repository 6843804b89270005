import { readdirSync, readFileSync } from 'node:fs';
import { ps } from '../system/ps.js';

export interface LiveProcess {
  readonly pid: number;
  readonly parent: number;
  /** Its arguments and the environment that it started with, as far as this user may see them. */
  readonly words: readonly string[];
}

function readOrNothing(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return ''; // It has exited, or is another user's.
  }
}

function fromProc(pid: number): LiveProcess[] {
  const stat = readOrNothing(`/proc/${pid}/stat`);
  // The name before these fields may hold spaces and brackets.
  const [state, parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!state || state === 'Z' || state === 'X') return [];
  const text = ['cmdline', 'environ'].map((name) => readOrNothing(`/proc/${pid}/${name}`)).join('\0');
  return [{ pid, parent: Number(parent), words: text.split('\0').filter(Boolean) }];
}

/** macOS hides the environment of its own programs, such as /bin/sh and /bin/sleep. Only a parent leads to those. */
function fromPs(only?: number): LiveProcess[] {
  const args = [...(only === undefined ? ['-ax'] : ['-p', String(only)]), '-Eww', '-o', 'pid=,ppid=,stat=,command='];
  return ps(...args)
    .split('\n')
    .flatMap((line) => {
      const [pid, parent, state, ...words] = line.trim().split(/\s+/);
      return state && !state.startsWith('Z') ? { pid: Number(pid), parent: Number(parent), words } : [];
    });
}

/** Every process, or the one with this id. One that has exited but is not yet reaped does not count. */
export function liveProcesses(only?: number): LiveProcess[] {
  if (process.platform !== 'linux') return fromPs(only);
  return (only === undefined ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [only]).flatMap(fromProc);
}
