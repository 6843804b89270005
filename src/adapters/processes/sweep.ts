import { setTimeout as sleep } from 'node:timers/promises';
import { recordedRouter } from '../router-process/record.js';
import type { Paths } from '../system/paths.js';
import { signal } from '../system/signal.js';
import { liveProcesses } from './process-table.js';

const [TERM_FOR_MS, KILL_FOR_MS] = [1500, 5000];
export const POLL_MS = 40;

/** Those with the mark, those found before, and all below either. */
function processesOf(paths: Paths, mark: string, known: ReadonlySet<number>): Set<number> {
  // One of them may have started the machine's router, which serves others too.
  const spared = [process.pid, recordedRouter(paths)?.pid];
  const all = liveProcesses().filter(({ pid }) => !spared.includes(pid));
  const marked = all.filter(({ pid, words }) => known.has(pid) || words.includes(`${mark}=1`));
  const found = new Set(marked.map(({ pid }) => pid));
  for (const pid of found) for (const each of all) if (each.parent === pid) found.add(each.pid);
  return found;
}

/** Ends every process in whose environment the variable `mark` is 1. */
export async function sweep(paths: Paths, mark: string): Promise<void> {
  const since = performance.now();
  let known = new Set<number>();
  while (performance.now() < since + TERM_FOR_MS + KILL_FOR_MS) {
    const left = processesOf(paths, mark, known);
    if (left.size === 0) return;
    const isLate = performance.now() > since + TERM_FOR_MS;
    for (const pid of left) if (isLate || !known.has(pid)) signal(pid, isLate ? 'SIGKILL' : 'SIGTERM');
    known = left;
    await sleep(POLL_MS);
  }
}
