import { errorCode } from './read-file.js';

export function signal(pid: number, name: string): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just exited.
  }
}

/** Signals a detached child and all in its group. One that never started has no `pid`. */
export function signalGroup({ pid }: { readonly pid?: number }, name: string): void {
  if (pid) signal(-pid, name);
}

/** Also when it is another user's. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
