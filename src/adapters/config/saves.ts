// While an editor saves, the machine config is missing, empty or half written. Only time tells that from a removal.
import { right } from 'fp-ts/lib/Either.js';
import { DEFAULT_ROUTER_SETTINGS } from '../../domain/config/defaults.js';
import { sleep } from '../../ports/clock.js';
import type { Clock, Config, LoadedConfig, Result, RouterSettings } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { changedAt } from '../system/read-file.js';
import { createLastGood, settingsOf, type Settings } from './last-good.js';

type Loaded = Result<LoadedConfig>;

/** A file that has lost a setting is believed once it has stayed unchanged this long. */
const SETTLE_MS = 2000;
/** Few people mean an empty file, and a slow disk may show one for seconds. Claude's traffic gives it longer. */
const EMPTY_SETTLE_MS = 10_000;
const POLL_MS = 25;

const isBroken = (loaded: Loaded): boolean => loaded._tag === 'Left' && loaded.left.kind !== 'no-config';
const configIn = (loaded: Loaded): Config | undefined => (loaded._tag === 'Right' ? loaded.right.config : undefined);

const keeping = (last: RouterSettings, { port, passthroughUrl }: RouterSettings): RouterSettings => ({
  port: port === DEFAULT_ROUTER_SETTINGS.port ? last.port : port,
  passthroughUrl: passthroughUrl === DEFAULT_ROUTER_SETTINGS.passthroughUrl ? last.passthroughUrl : passthroughUrl,
});

function hasLost(last: Settings, found: Settings): boolean {
  const kept = keeping(last, found);
  const hasLostCap = last.caps.some((cap) => !found.caps.includes(cap));
  return hasLostCap || kept.port !== found.port || kept.passthroughUrl !== found.passthroughUrl;
}

const setsNothing = (config: Config | undefined): boolean =>
  !config ||
  (config.models.size + config.gateways.size + config.harnesses.size === 0 &&
    !hasLost(settingsOf(config), settingsOf(undefined)));

export interface SettledConfig {
  /** Waits out a save that would take a setting away. */
  readonly machine: () => Promise<Loaded>;
  /** Never waits, since Claude's own traffic asks. Undefined while the file is broken and nothing is remembered. */
  readonly routerSettings: () => Promise<RouterSettings | undefined>;
}

/** Reads the machine config through `load`, so that no save shows as a loss. */
export function acrossSaves(paths: Paths, load: () => Promise<Loaded>, clock: Clock): SettledConfig {
  const lastGood = createLastGood(paths);
  let lastWhole: Loaded | undefined;
  // The clock may have been set back since.
  const isNewerThan = (ms: number): boolean => Math.abs(clock.now() - changedAt(paths.machineConfig)) < ms;

  /** Whether `loaded` may be a save in progress. If it cannot, it is remembered. */
  async function isInDoubt(loaded: Loaded): Promise<boolean> {
    const config = configIn(loaded);
    const [last, found, isBlank] = [lastGood.recall(), settingsOf(config), setsNothing(config)];
    const isLoss = (isBlank && lastWhole !== undefined) || (last !== undefined && hasLost(last, found));
    if (isLoss && isNewerThan(config && isBlank ? EMPTY_SETTLE_MS : SETTLE_MS)) return true;
    lastWhole = isBlank ? undefined : loaded;
    // The values of a config that was removed must not come back when a later one breaks.
    if (last ?? config) await lastGood.remember(found);
    return false;
  }

  return {
    async machine() {
      for (let waited = 0; ; waited += POLL_MS) {
        const loaded = await load();
        if (isBroken(loaded) || !(await isInDoubt(loaded)) || !isNewerThan(SETTLE_MS)) return loaded;
        if (lastWhole?._tag === 'Right' && setsNothing(configIn(loaded)))
          return right({ ...lastWhole.right, isOutdated: true });
        // The folder of a file that is gone may never settle.
        if (waited >= EMPTY_SETTLE_MS) return loaded;
        await sleep(clock, POLL_MS);
      }
    },

    async routerSettings() {
      const loaded = await load();
      const found = configIn(loaded)?.router ?? DEFAULT_ROUTER_SETTINGS;
      if (!isBroken(loaded) && !(await isInDoubt(loaded))) return found;
      const last = lastGood.recall();
      return last && keeping(last, found);
    },
  };
}
