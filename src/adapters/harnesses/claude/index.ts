import { right } from 'fp-ts/lib/Either.js';
import type { Harness } from '../../../ports/index.js';
import type { Paths } from '../../system/paths.js';
import { conversing } from '../conversation.js';
import { askVersion, isOnPath, releaseOf, versionFinding } from '../inspection.js';
import { launchFor } from './launch.js';
import { ClaudeSession } from './session.js';

const CLAUDE = releaseOf('claude');

export const createClaude = (paths: Paths): Harness => ({
  usage: 'router',
  mayWorkUnseen: true,
  refusalOf: () => undefined,
  run: conversing((task) => launchFor(task, paths), ClaudeSession),
  isInstalled: () => isOnPath(CLAUDE),
  // It needs no login: the router holds the keys.
  check: async () => [versionFinding(CLAUDE, await askVersion(CLAUDE.command))],
  discover: () => Promise.resolve(right([])),
});
