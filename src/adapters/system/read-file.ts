import { readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

const isMissing = (error: unknown): boolean => errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';

/** A file's text, or undefined when there is no such file. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** For a file that tells nothing if it cannot be read. */
export function readIfReadable(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

function versionOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : 'missing';
  } catch (error) {
    return String(errorCode(error));
  }
}

/** Calls `load` again only when the file has changed, which costs one `stat` to learn. */
export function following<A>(path: string, load: () => A): () => A {
  let cached: { version: string; value: A } | undefined;
  return () => {
    const version = versionOf(path);
    if (cached?.version !== version) cached = { version, value: load() };
    return cached.value;
  };
}

/** The removal of a file shows in the time of its folder. */
export function changedAt(path: string): number {
  try {
    return statSync(path).ctimeMs;
  } catch {
    return changedAt(dirname(path));
  }
}

/** 0 when there is no such file. */
export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
