import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { readIfPresent, sizeOf } from '../system/read-file.js';

export const MOST_LOG_BYTES = 4 * 2 ** 20;
const FULL = '[the log has reached its limit of 4 MB, and the rest is left out]\n';

export function appendToLog(file: string, line: string): void {
  const isFull = `${file}.full`;
  try {
    if (existsSync(isFull)) return;
    const fits = sizeOf(file) + Buffer.byteLength(line) + 1 + FULL.length <= MOST_LOG_BYTES;
    appendFileSync(file, fits ? `${line}\n` : FULL, { mode: 0o600 });
    if (!fits) writeFileSync(isFull, '');
  } catch {
    // A disk that takes no line takes no status either, and that stops the run.
  }
}

export function takeUnread(file: string): string {
  const cursor = `${file}.read`;
  const from = Number(readIfPresent(cursor) ?? 0);
  if (sizeOf(file) <= from) return '';
  const bytes = readFileSync(file);
  writeFileSync(cursor, String(bytes.length));
  return bytes.subarray(from).toString();
}
