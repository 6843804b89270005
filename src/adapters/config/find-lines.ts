import type { ConfigFiles } from '../../ports/index.js';
import { readSmallFile } from './small-file.js';

export const findLines: ConfigFiles['findLines'] = async (path) => {
  const { keyLines } = await import('./key-lines.js');
  try {
    return keyLines(new TextDecoder().decode(readSmallFile(path)));
  } catch {
    // The file went away since it was loaded, and the message stands without its line.
    return () => undefined;
  }
};
