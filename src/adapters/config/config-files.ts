import { realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { map, right } from 'fp-ts/lib/Either.js';
import { DEFAULT_ROUTER_SETTINGS } from '../../domain/config/defaults.js';
import { salvageRouterSettings } from '../../domain/config/machine-only.js';
import { RecentMap } from '../../domain/routing/recent-map.js';
import type { Clock, ConfigFiles, LoadedConfig, Result, RouterSettings } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { systemClock } from '../system/clock.js';
import type { Paths } from '../system/paths.js';
import { errorCode, following } from '../system/read-file.js';
import { createLookup, realPathOf, type Lookup } from './lookup.js';
import { parseConfig, parseReadableLines } from './parse-config.js';
import { acrossSaves } from './saves.js';
import { explainReadError, isPresent, readSmallFile } from './small-file.js';

type Load = () => Promise<Result<LoadedConfig>>;

const MOST_PROJECTS = 256;

function noConfig(searched: readonly string[]): Result<never> {
  const places = searched.map((path) => `  ${path}`);
  const fix = 'Run `sonata init` to create one.';
  return fail('no-config', ['No sonata.toml was found. Looked for:', ...places, fix].join('\n'));
}

function loader(path: string, parse: (bytes: Buffer) => Promise<Result<LoadedConfig>>): Load {
  // A failed read throws through `following`, so a passing failure is not remembered.
  const load = following(path, () => parse(readSmallFile(path)));
  return async () => {
    try {
      return isPresent(path) ? await load() : noConfig([path]);
    } catch (error) {
      // A save by renaming took it away since the look above.
      if (errorCode(error) === 'ENOENT' && !isPresent(path)) return noConfig([path]);
      return fail('bad-config', `${path}: ${explainReadError(error)}`);
    }
  };
}

export const findLines: ConfigFiles['findLines'] = async (path) => {
  const { keyLines } = await import('./key-lines.js');
  try {
    return keyLines(new TextDecoder().decode(readSmallFile(path)));
  } catch {
    // The file went away since it was loaded, and the message stands without its line.
    return () => undefined;
  }
};

export function createConfigFiles(paths: Paths, clock: Clock = systemClock): ConfigFiles {
  const machinePath = paths.machineConfig;
  const settled = acrossSaves(
    paths,
    loader(machinePath, (bytes) => parseConfig(machinePath, 'machine', bytes)),
    clock,
  );
  const { machine } = settled;
  const routerSettings = async (): Promise<RouterSettings> => (await settled.routerSettings()) ?? salvaged();
  const projects = new RecentMap<string, Load>(MOST_PROJECTS);
  const projectLoader = (path: string): Load =>
    loader(path, async (bytes) => parseConfig(path, 'project', bytes, (await routerSettings()).port));
  const lookUp = createLookup(paths);
  const salvaged = following(machinePath, (): RouterSettings => {
    try {
      return salvageRouterSettings(parseReadableLines(readSmallFile(machinePath)));
    } catch {
      return DEFAULT_ROUTER_SETTINGS;
    }
  });

  function find(directory: string): Result<Lookup> {
    const gone = (): Result<never> =>
      fail(
        'no-config',
        `There is no directory ${directory}, so its config cannot be found. Work from one that exists.`,
      );
    try {
      const real = realpathSync.native(directory);
      return statSync(real).isDirectory() ? right(lookUp(real)) : gone();
    } catch (error) {
      if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return gone();
      return fail('bad-config', `Cannot look for sonata.toml from ${directory}: ${messageOf(error)}`);
    }
  }

  return {
    machinePath,
    machine,
    findLines,

    async forDirectory(directory) {
      const found = find(directory);
      if (found._tag === 'Left') return found;
      const { config, mainRoot } = found.right;
      if (config !== undefined) {
        const loaded = await projects.memo(config, projectLoader)();
        const mainPath = join(mainRoot, basename(config));
        return mainPath === config ? loaded : map((own: LoadedConfig) => ({ ...own, mainPath }))(loaded);
      }
      const loaded = await machine();
      const isAbsent = loaded._tag === 'Left' && loaded.left.kind === 'no-config';
      return isAbsent ? noConfig([...new Set([...found.right.searched, machinePath])]) : loaded;
    },

    routerSettings,

    mainRoot(directory) {
      const found = find(directory);
      return Promise.resolve(found._tag === 'Right' ? found.right.mainRoot : realPathOf(directory));
    },

    projectRoot(directory) {
      const found = find(directory);
      return Promise.resolve(found._tag === 'Right' ? found.right.root : realPathOf(directory));
    },
  };
}
