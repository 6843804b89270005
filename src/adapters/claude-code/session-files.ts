// The hook writes these and the router reads them. The hook cannot afford to load write-file-atomic.
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as t from 'io-ts';
import type { AnnouncedCall, SessionRecord } from '../../ports/index.js';
import { parseJson } from '../system/outside-data.js';
import { readIfPresent, readIfReadable } from '../system/read-file.js';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

const Stored = t.intersection([
  t.type({ directory: t.string }),
  t.partial({
    permissionMode: t.string,
    program: t.string,
    client: t.type({ pid: t.number, since: t.number }),
    transcript: t.string,
  }),
]);

/** Any other could name a file elsewhere. */
export const isPlainId = (id: string): boolean => /^[\w-]{1,128}$/.test(id);

export const sessionFile = (state: string, id: string): string | undefined =>
  isPlainId(id) ? join(state, 'sessions', `${id}.json`) : undefined;

export function readSession(file: string): SessionRecord | undefined {
  try {
    const stored: unknown = JSON.parse(readIfPresent(file) ?? 'null');
    return Stored.is(stored) ? stored : undefined;
  } catch {
    return undefined; // The session's next hook replaces a damaged record.
  }
}

export function writeSession(file: string, record: SessionRecord): void {
  const text = JSON.stringify(record);
  // Most hooks have no news, and need only keep the record from being pruned.
  if (readIfReadable(file) === text) return utimesSync(file, new Date(), new Date());
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, text, { mode: 0o600 });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

const Call = t.intersection([
  t.type({ at: t.number, command: t.string }),
  t.partial({ agent: t.string, permissionMode: t.string }),
]);

/** A line each, since the hooks of parallel agents write at once. */
export function appendCall(file: string, call: AnnouncedCall): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  appendFileSync(`${file}.calls`, `${JSON.stringify(call)}\n`, { mode: 0o600 });
}

export const readCalls = (file: string): AnnouncedCall[] =>
  (readIfPresent(`${file}.calls`) ?? '').split('\n').flatMap((line) => {
    const call: unknown = parseJson(line);
    return Call.is(call) ? [call] : [];
  });

const Answered = t.type({ agent: t.string, model: t.string });

/** The models that have answered an agent, in the order of their first calls. */
export function readModels(file: string, agent: string): string[] {
  const lines = (readIfReadable(`${file}.models`) ?? '').split('\n').filter((line) => line.includes(agent));
  const entries = lines.map((line) => parseJson(line)).filter(Answered.is);
  return [...new Set(entries.filter((entry) => entry.agent === agent).map(({ model }) => model))];
}

export const appendModel = (file: string, agent: string, model: string): void =>
  appendFileSync(`${file}.models`, `${JSON.stringify({ agent, model })}\n`, { mode: 0o600 });

export const readEditTime = (file: string): number | undefined => Number(readIfReadable(`${file}.edited`)) || undefined;

export const writeEditTime = (file: string, at: number): void =>
  writeFileSync(`${file}.edited`, String(at), { mode: 0o600 });

/** Deletes what no hook has written to for a month. A resumed session is recorded anew. */
export function pruneSessions(folder: string): void {
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (writtenAt < Date.now() - KEPT_MS) rmSync(file, { force: true });
  }
}
