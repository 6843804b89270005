import { join } from 'node:path';
import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import { SET_BY_SONATA, withoutRouting } from '../../app/client/client-env.js';
import type { ClientSettings, Result, SettingsLayer, Variables } from '../../ports/index.js';
import { destinationOf } from '../system/destination.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { orBadFile, tryFile } from './file-problems.js';
import { isSonataStatusLine } from './hook-commands.js';
import { installHooks, installStatusLine } from './hook-entries.js';
import { valueAt } from './json-text.js';
import { checkoutsOf, localSettings, userFolder } from './locations.js';
import { hasHooks } from './routing-leftovers.js';
import { receiptFor, withoutFeature } from './settings-receipts.js';
import { checkSyntax, flagSettings, readSettingsText, variablesIn } from './settings-text.js';
import { putSettings } from './settings-writer.js';

type Level = SettingsLayer['level'];

const isOwnStatusLine = (line: unknown): boolean => line !== undefined && !isSonataStatusLine(line);

/** One to which the user has added a field is theirs to keep as it is. */
const isUntimedStatusLine = (line: unknown): boolean =>
  isSonataStatusLine(line) && Object.keys(line as object).every((field) => field === 'type' || field === 'command');

const layerOf = (level: Level, source: string, text: string, ownText = text): SettingsLayer => ({
  level,
  source,
  variables: variablesIn(text),
  ownVariables: withoutRouting(variablesIn(ownText)),
  hasHooks: hasHooks(text),
  hasOwnStatusLine: isOwnStatusLine(valueAt(text, ['statusLine'])),
  hasUntimedStatusLine: isUntimedStatusLine(valueAt(text, ['statusLine'])),
});

/** Inside a session the environment holds what the settings gave it, which is not the user's own either. */
function environmentLayer(files: readonly SettingsLayer[]): SettingsLayer {
  const variables = { ...process.env } as Variables;
  const marks = [variables, ...files.map((layer) => layer.variables)].map((each) => each[SET_BY_SONATA]).join(' ');
  const ownVariables = withoutRouting(variables, marks);
  return { level: 'environment', source: 'the environment', variables, ownVariables, hasHooks: false };
}

export function createClientSettings(paths: Paths, installation: Installation): ClientSettings {
  const file = (projectRoot?: string): string =>
    projectRoot === undefined ? join(userFolder(paths.home), 'settings.json') : localSettings(projectRoot);

  function fileLayer(level: Level, path: string): SettingsLayer[] {
    const read = readSettingsText(path);
    const text = isRight(read) ? read.right?.text : undefined;
    if (text === undefined || isLeft(checkSyntax(path, text))) return [];
    const receipt = receiptFor(paths.state, destinationOf(path), text);
    return [layerOf(level, path, text, withoutFeature(text, receipt, 'routing').text)];
  }

  function projectLayers(root: string): SettingsLayer[] {
    // A subfolder and a linked worktree also get the main checkout's personal settings, which beat their own.
    const local = [...new Set([...checkoutsOf(root).toReversed(), root])].flatMap((folder) =>
      fileLayer('local', file(folder)),
    );
    const shared = join(root, '.claude', 'settings.json');
    return shared === file() ? local : [...local, ...fileLayer('project', shared)];
  }

  function layers(projectRoot?: string, flag?: string): Result<SettingsLayer[]> {
    const given = flag === undefined ? undefined : flagSettings(flag);
    if (given && isLeft(given)) return given;
    const found = [
      ...(given ? [layerOf('flag', '--settings', given.right)] : []),
      ...(projectRoot === undefined ? [] : projectLayers(projectRoot)),
      ...fileLayer('user', file()),
    ];
    return right([...found, environmentLayer(found)]);
  }

  return {
    file,
    layers: (projectRoot, flag) => orBadFile("Claude Code's settings", () => layers(projectRoot, flag)),
    hooks: (port) => tryFile(paths.state, () => installHooks(paths, installation, port)),
    statusLine: () => tryFile(paths.state, () => installStatusLine(paths, installation)),
    put: (path, feature, entries) => orBadFile(path, () => putSettings(paths, path, feature, entries)),
  };
}
