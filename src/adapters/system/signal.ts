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
