import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import type { Claims } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { errorCode } from '../system/read-file.js';

const ignore = (): undefined => undefined;

export const createClaims = ({ state }: Pick<Paths, 'state'>): Claims => ({
  async claim(name) {
    await mkdir(join(state, 'claims'), { recursive: true, mode: 0o700 });
    try {
      // A machine's sleep makes a claim look lapsed to its own holder, which by default would throw.
      const release = await lock(join(state, 'claims', name), { realpath: false, onCompromised: ignore });
      return () => release().catch(ignore);
    } catch (error) {
      if (errorCode(error) === 'ELOCKED') return undefined;
      throw error;
    }
  },
});
