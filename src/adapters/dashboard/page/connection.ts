import { useEffect, useState } from 'preact/hooks';
import { shellWord } from '../../../domain/config/shell-word.js';
import type { Problem, Result } from '../../../ports/index.js';
import { FRESH_MS, KEY_HEADER, type Reports } from '../api.js';
import { recall, remember } from './storage.js';

const RETRY_MS = 2000;
const HIDDEN_MS = 5000;
const ANSWER_WITHIN_MS = 150_000;
const LATE_MS = 6000;
const PULSE = { everyMs: 1000, withinMs: 3000 };

/** While it is `late`, the router answers but a report is long in coming. */
export type Link = 'live' | 'late' | 'down' | 'locked';

export interface Reading<Report> {
  /** Absent until the first answer. */
  readonly link?: Link;
  /** While the router is down or late, the last good answer to the same question. */
  readonly report?: Report;
  /** When that answer came. */
  readonly keptFrom?: number;
  readonly problem?: Problem;
}

let offered: string | undefined;
let trading: Promise<void> | undefined;

/**
 * Takes a link's key out of the address bar. It comes in the fragment, which no server receives. The next request trades
 * it for the one that is kept.
 */
export function takeKeyFromAddress(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (key === null) return;
  offered = key.replace(/[^\w.-]/g, '');
  history.replaceState(null, '', location.pathname + location.search);
}

/** A report may be slow, but the router itself serves a file at once. One that does not is hung. */
async function abortIfHung(request: AbortController): Promise<void> {
  const { signal } = request;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PULSE.everyMs));
    if (signal.aborted) return;
    await fetch('icon.svg', { method: 'HEAD', signal: AbortSignal.timeout(PULSE.withinMs) }).catch(() =>
      request.abort(),
    );
  }
}

async function get<Report>(path: string, key: string): Promise<Reading<Report>> {
  const request = new AbortController();
  void abortIfHung(request);
  try {
    const response = await fetch(`api/${path}`, {
      headers: { [KEY_HEADER]: key },
      signal: AbortSignal.any([request.signal, AbortSignal.timeout(ANSWER_WITHIN_MS)]),
    });
    if (response.status === 403) return { link: 'locked' };
    const result = (await response.json()) as Result<Report>;
    return result._tag === 'Right' ? { link: 'live', report: result.right } : { link: 'live', problem: result.left };
  } catch {
    return { link: 'down' };
  } finally {
    request.abort();
  }
}

async function trade(key: string): Promise<void> {
  const { link, report } = await get<string>('key', key);
  if (report !== undefined) remember('view-key', report);
  if (link !== 'down') offered = undefined;
  trading = undefined;
}

async function read<Report>(path: string): Promise<Reading<Report>> {
  if (offered !== undefined) await (trading ??= trade(offered));
  return get(path, recall('view-key') ?? '');
}

const project = new URLSearchParams(location.search).get('project');

/** By path, so that a view which is left and opened again still has its figures while the router is down. */
const lastGood = new Map<string, Reading<unknown>>();

function orLastGood<Report>(path: string, next: Reading<Report>): Reading<Report> {
  if (next.link === 'down' || next.link === 'late')
    return { ...(lastGood.get(path) as Reading<Report> | undefined), ...next };
  if (next.report) lastGood.set(path, { report: next.report, keptFrom: Date.now() });
  else lastGood.delete(path);
  return next;
}

/** For a command that goes by its folder, so that it can be pasted in any. */
export const inProject = (command: string): string => (project ? `cd ${shellWord(project)} && ${command}` : command);

/** Keeps a report fresh, one request at a time. A hidden tab asks only for what its title shows. */
export function useReport<Name extends keyof Reports>(
  name: Name,
  query: Readonly<Record<string, string>> = {},
): Reading<Reports[Name]> {
  const [latest, setLatest] = useState<{ path: string; reading: Reading<Reports[Name]> }>();
  const path = `${name}?${new URLSearchParams({ ...(project && { project }), ...query }).toString()}`;
  useEffect(() => {
    const left = new AbortController();
    let timer: number | undefined;
    let isReading = false;
    const show = (next: Reading<Reports[Name]>): void => setLatest({ path, reading: orLastGood(path, next) });
    async function refresh(): Promise<void> {
      if (isReading) return;
      clearTimeout(timer);
      if (document.hidden && name !== 'attention') return;
      isReading = true;
      timer = setTimeout(() => show({ link: 'late' }), LATE_MS);
      const next = await read<Reports[Name]>(path);
      clearTimeout(timer);
      isReading = false;
      if (left.signal.aborted) return;
      show(next);
      const pause = next.report ? FRESH_MS[name] : RETRY_MS;
      timer = setTimeout(() => void refresh(), document.hidden ? HIDDEN_MS : pause);
    }
    document.addEventListener('visibilitychange', () => void refresh(), { signal: left.signal });
    void refresh();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [name, path]);
  // The answer to an earlier choice must not stand under this one.
  return latest?.path === path ? latest.reading : {};
}
