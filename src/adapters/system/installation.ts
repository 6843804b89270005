import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };

/** Where this copy of sonata is. Only the bundle knows: all of its files sit side by side in `dist`. */
export interface Installation {
  readonly version: string;
  readonly root: string;
  readonly bin: string;
  readonly hook: string;
  /** `sonata uninstall` in one file, which runs without the package. */
  readonly uninstaller: string;
}

export const thisInstallation = (dist: string = import.meta.dirname): Installation => ({
  version: manifest.version,
  root: join(dist, '..'),
  bin: join(dist, 'sonata.js'),
  hook: join(dist, 'hook.cjs'),
  uninstaller: join(dist, 'uninstall.mjs'),
});
