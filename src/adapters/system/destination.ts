import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/**
 * Where `path` leads, also when the file or a link's target has yet to be made.
 * Only the native call gives the disk's own spelling, where the disk ignores case and the form of accents.
 */
export function destinationOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  const inRealFolder = join(destinationOf(dirname(path)), basename(path));
  const isLink = lstatSync(inRealFolder, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? destinationOf(resolve(dirname(inRealFolder), readlinkSync(inRealFolder))) : inRealFolder;
}
