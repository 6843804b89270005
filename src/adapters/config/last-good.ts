import * as t from 'io-ts';
import type { RouterSettings } from '../../ports/index.js';
import { following } from '../system/read-file.js';
import { readSmallFile } from './small-file.js';

const stored = t.type({
  port: t.refinement(t.Int, (port) => port > 0 && port < 65_536),
  passthroughUrl: t.refinement(t.string, (url) => URL.canParse(url)),
});

export interface LastGood {
  recall(): RouterSettings | undefined;
  /** Writes only what differs from the record, and never fails. */
  remember(settings: RouterSettings): Promise<void>;
}

/** The router settings of the last machine config that loaded, kept in the file at `path`. */
export function createLastGood(path: string): LastGood {
  const saved = following(path, (): RouterSettings | undefined => {
    try {
      const data: unknown = JSON.parse(readSmallFile(path).toString());
      return stored.is(data) ? { port: data.port, passthroughUrl: data.passthroughUrl } : undefined;
    } catch {
      return undefined;
    }
  });
  let unsaved: RouterSettings | undefined;
  const recall = (): RouterSettings | undefined => unsaved ?? saved();

  return {
    recall,
    async remember(settings) {
      const known = recall();
      if (known?.port === settings.port && known.passthroughUrl === settings.passthroughUrl) return;
      unsaved = settings;
      try {
        const { writePrivateFile } = await import('../system/write-file.js');
        await writePrivateFile(path, `${JSON.stringify(settings)}\n`);
        if (unsaved === settings) unsaved = undefined;
      } catch {
        // With no state folder to write to, the values last as long as this process.
      }
    },
  };
}
