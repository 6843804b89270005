import { accessSync, constants, existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { mkdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { getOrElseW } from 'fp-ts/lib/Either.js';
import writeFileAtomic from 'write-file-atomic';
import { SKILL_NAME } from '../../app/init/loop-skill.js';
import type { ScopePaths, SetupFiles, SetupPaths } from '../../ports/index.js';
import { orBadFile, tryFile } from '../claude-code/file-problems.js';
import { exclusionOf, nearestExisting, removeExclusion } from '../claude-code/keep-from-git.js';
import { userFolder } from '../claude-code/locations.js';
import { recordPlaceOf, type PlaceRecord } from '../claude-code/places.js';
import { createLookup } from '../config/lookup.js';
import { destinationOf } from '../system/destination.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { findPlaces, placeAt } from './find-places.js';
import { checkSettings, settingsContents } from './settings-checks.js';

const scopePaths = (config: string, place: PlaceRecord): ScopePaths => ({
  ...placeAt(place),
  config,
  hasConfig: lstatSync(config, { throwIfNoEntry: false }) !== undefined,
  hasAgentsFile: place.scope === 'project' && existsSync(join(place.folder, 'AGENTS.md')),
});

function setupPaths(paths: Paths, directory: string): SetupPaths {
  const { root, config = join(root, 'sonata.toml') } = createLookup(paths)(destinationOf(directory));
  const user = userFolder(paths.home);
  return {
    projectRoot: root,
    isHome:
      destinationOf(join(root, '.claude')) === destinationOf(user) ||
      root === destinationOf(dirname(paths.machineConfig)),
    borrowsConfig: dirname(config) !== root,
    project: scopePaths(config, { scope: 'project', folder: root }),
    machine: scopePaths(paths.machineConfig, { scope: 'machine', folder: user }),
    keys: statePath(paths, 'keys'),
    logins: statePath(paths, 'logins'),
    trust: statePath(paths, 'trust'),
    team: statePath(paths, 'team'),
    ledger: statePath(paths, 'ledger'),
    caches: statePath(paths, 'caches'),
    copies: statePath(paths, 'copies'),
    runs: join(root, '.sonata'),
    uninstaller: statePath(paths, 'uninstaller'),
  };
}

async function write(paths: Paths, path: string, bytes: string | undefined): Promise<void> {
  const file = destinationOf(path);
  if (bytes === undefined) return rm(file, { force: true });
  await recordPlaceOf(paths, path);
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, Buffer.from(bytes, 'latin1'));
}

async function remove(paths: Paths, path: string): Promise<void> {
  await rm(path, { force: true });
  // Its settings would otherwise be kept for a moment, as for a save.
  if (path === paths.machineConfig) await rm(statePath(paths, 'lastGood'), { force: true });
}

/** The folders that init makes. A project's own is never one, whatever its name and wherever it is. */
const MADE_BY_INIT = new RegExp(String.raw`/(\.claude(/agents|/skills)?|skills/${SKILL_NAME})$`);

async function removeEmptyFolders(paths: Paths, path: string): Promise<void> {
  const folder = dirname(path);
  if (path !== paths.machineConfig && !MADE_BY_INIT.test(folder)) return;
  await rmdir(folder).then(
    () => removeEmptyFolders(paths, folder),
    // It holds something of the user's.
    () => undefined,
  );
}

function checkWritable(path: string): string {
  const file = destinationOf(path);
  const folder = nearestExisting(dirname(file));
  if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder.`);
  accessSync(folder, constants.W_OK);
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? file : path;
}

export const createSetupFiles = (paths: Paths): SetupFiles => ({
  paths: (directory) => tryFile(directory, () => setupPaths(paths, directory)),
  places: (projectRoot) => tryFile(paths.state, () => findPlaces(paths, projectRoot)),
  exists: (path) => Promise.resolve(existsSync(path)),
  read: (path) => tryFile(path, () => (existsSync(path) ? readFileSync(path, 'latin1') : undefined)),
  write: (path, bytes) => tryFile(path, () => write(paths, path, bytes)),
  remove: (path) => tryFile(path, () => remove(paths, path)),
  removeEmptyFolders: (path) => removeEmptyFolders(paths, path),
  checkWritable: (path) => tryFile(path, () => checkWritable(path)),
  settings: (file) => orBadFile(file, () => settingsContents(paths, file)),
  async exclusion(file) {
    return getOrElseW(() => undefined)(await tryFile(file, () => exclusionOf(destinationOf(file))));
  },
  removeExclusion: (file) => tryFile(file, () => removeExclusion(destinationOf(file))),
  checkSettings: (file, feature) => orBadFile(file, () => checkSettings(paths, file, feature)),
});
