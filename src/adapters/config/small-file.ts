import { isUtf8 } from 'node:buffer';
import { lstatSync, readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../ports/problem.js';
import { errorCode } from '../system/read-file.js';

const MOST_BYTES = 1024 * 1024;

/** Whether anything has this name, a broken link too. Throws when that cannot be known. */
export function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return false;
    throw error;
  }
}

/** Reads a file that a stranger's repository may have put there, and so may be endless or never answer. */
export function readSmallFile(path: string): Buffer {
  const stats = statSync(path);
  if (stats.isDirectory()) throw new Error('is a directory, not a file. Rename or remove it.');
  if (!stats.isFile()) throw new Error('is a pipe, socket or device, not a file. Replace or remove it.');
  if (stats.size > MOST_BYTES) throw new Error('is larger than the limit of 1 MB. Shorten or remove it.');
  // The endless files of /proc claim to be empty.
  return stats.size === 0 ? Buffer.alloc(0) : readFileSync(path);
}

export const NOT_UTF8 = 'is not UTF-8 text. Save it as UTF-8.';

export const utf8Text = (bytes: Buffer): string | undefined =>
  isUtf8(bytes) && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;

/** Why a file that is present could not be read, and the fix. */
export function explainReadError(error: unknown): string {
  switch (errorCode(error)) {
    case undefined:
      return messageOf(error);
    case 'ENOENT':
    case 'ENOTDIR':
    case 'ELOOP':
      return 'is a symbolic link that leads to no file. Repair or remove it.';
    case 'EACCES':
    case 'EPERM':
      return 'cannot be read: permission denied. Give your user access to it.';
    default:
      return `cannot be read: ${messageOf(error)}`;
  }
}
