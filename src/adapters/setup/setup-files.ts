import { accessSync, constants, existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { mkdir, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { SKILL_NAME } from '../../domain/setup/loop-skill.js';
import type { ScopePaths, SetupFiles, SetupPaths } from '../../ports/index.js';
import { orBadFile, tryFile } from '../claude-code/file-problems.js';
import { userFolder } from '../claude-code/locations.js';
import { realPathOf } from '../claude-code/settings-writer.js';
import { createLookup } from '../config/lookup.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { checkSettings, nearestExisting, settingsContents } from './settings-checks.js';

const scopePaths = (config: string, claudeFolder: string, guidanceFolder: string): ScopePaths => ({
  config,
  hasConfig: lstatSync(config, { throwIfNoEntry: false }) !== undefined,
  skill: join(claudeFolder, 'skills', SKILL_NAME, 'SKILL.md'),
  guidance: join(guidanceFolder, 'CLAUDE.md'),
  hasAgentsFile: claudeFolder !== guidanceFolder && existsSync(join(guidanceFolder, 'AGENTS.md')),
});

function setupPaths(paths: Paths, directory: string): SetupPaths {
  const { root, config = join(root, 'sonata.toml') } = createLookup(paths)(realPathOf(directory));
  const user = userFolder(paths.home);
  return {
    projectRoot: root,
    isHome: realPathOf(join(root, '.claude')) === realPathOf(user) || root === realPathOf(dirname(paths.machineConfig)),
    borrowsConfig: dirname(config) !== root,
    project: scopePaths(config, join(root, '.claude'), root),
    machine: scopePaths(paths.machineConfig, user, user),
    keys: join(paths.state, 'keys.json'),
    trust: join(paths.state, 'trust.json'),
    ledger: join(paths.state, 'ledger.db'),
    caches: join(paths.state, 'cache'),
    runs: join(root, '.sonata'),
  };
}

async function write(path: string, bytes: string | undefined): Promise<void> {
  const file = realPathOf(path);
  if (bytes === undefined) return rm(file, { force: true });
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, Buffer.from(bytes, 'latin1'));
}

async function removeEmptyFolders(path: string): Promise<void> {
  const folder = dirname(path);
  if (!folder.split('/').includes('.claude') && !/^sonata/.test(basename(folder))) return;
  await rmdir(folder).then(
    () => removeEmptyFolders(folder),
    // It holds something of the user's.
    () => undefined,
  );
}

function checkWritable(path: string): string {
  const file = realPathOf(path);
  const folder = nearestExisting(dirname(file));
  if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder.`);
  accessSync(folder, constants.W_OK);
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? file : path;
}

export const createSetupFiles = (paths: Paths, _installation: Installation): SetupFiles => ({
  paths: (directory) => tryFile(directory, () => setupPaths(paths, directory)),
  read: (path) => tryFile(path, () => (existsSync(path) ? readFileSync(path, 'latin1') : undefined)),
  write: (path, bytes) => tryFile(path, () => write(path, bytes)),
  remove: (path) => tryFile(path, () => rm(path, { force: true })),
  removeEmptyFolders,
  checkWritable: (path) => tryFile(path, () => checkWritable(path)),
  settings: (file) => orBadFile(file, () => settingsContents(paths, file)),
  checkSettings: (file, feature) => orBadFile(file, () => checkSettings(paths, file, feature)),
});
