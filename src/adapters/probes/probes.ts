import type { Needs, Probes } from '../../ports/index.js';
import { agentFolders } from '../claude-code/locations.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { claudeVersion, tryHook } from './programs.js';
import { countTokens } from './router.js';
import { settingsFiles } from './settings-files.js';
import { stateFile } from './state-file.js';

export const createProbes = (paths: Paths, { version }: Installation, { http }: Needs<'http'>): Probes => ({
  sonataVersion: version,
  claudeVersion,
  stateFile: (name) => stateFile(paths, name),
  settingsFiles: (projectRoot) => Promise.resolve(settingsFiles(paths, projectRoot)),
  agentFolders: (directory) => agentFolders(directory, paths.home),
  tryHook: (command, directory) => tryHook(paths, command, directory),
  countTokens: (port, alias, headers) => countTokens(http, port, alias, headers),
});
