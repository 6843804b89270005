import { isDeepStrictEqual } from 'node:util';
import * as t from 'io-ts';
import { DEFAULT_ROUTER_SETTINGS } from '../../domain/config/defaults.js';
import type { Config, RouterSettings } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { following } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';
import { readSmallFile } from './small-file.js';

const stored = t.intersection([
  t.type({
    port: t.refinement(t.Int, (port) => port > 0 && port < 65_536),
    passthroughUrl: t.refinement(t.string, (url) => URL.canParse(url)),
  }),
  t.partial({ caps: t.array(t.string) }),
]);

/** What a machine config must not lose by accident. */
export interface Settings extends RouterSettings {
  /** The names of the caps that are set. */
  readonly caps: readonly string[];
}

export const settingsOf = (config: Config | undefined): Settings => ({
  ...(config?.router ?? DEFAULT_ROUTER_SETTINGS),
  caps: Object.entries(config?.budget ?? {}).flatMap(([name, cap]) => (cap === undefined ? [] : [name])),
});

export interface LastGood {
  recall(): Settings | undefined;
  /** Writes only what differs from the record, and never fails. */
  remember(settings: Settings): Promise<void>;
}

/** The settings of the last machine config that loaded. */
export function createLastGood(paths: Paths): LastGood {
  const path = statePath(paths, 'lastGood');
  const saved = following(path, (): Settings | undefined => {
    try {
      const data: unknown = JSON.parse(readSmallFile(path).toString());
      if (!stored.is(data)) return undefined;
      return { port: data.port, passthroughUrl: data.passthroughUrl, caps: data.caps ?? [] };
    } catch {
      return undefined;
    }
  });
  let unsaved: Settings | undefined;
  const recall = (): Settings | undefined => unsaved ?? saved();

  return {
    recall,
    async remember(settings) {
      if (isDeepStrictEqual(recall(), settings)) return;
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
