import { isRight } from 'fp-ts/lib/Either.js';
import type { Harness } from '../../../ports/index.js';
import type { Paths } from '../../system/paths.js';
import { conversing } from '../conversation.js';
import { askVersion, isOnPath, releaseOf, versionFinding } from '../inspection.js';
import { checkSetup, discoverModels, isOnChatGpt } from './setup.js';
import { launchFor } from './thread-settings.js';
import { CodexTurn } from './turn.js';

const CODEX = releaseOf('codex');

export const createCodex = (_paths: Paths): Harness => ({
  usage: 'per-call',
  refusalOf: () => undefined,
  run: conversing(launchFor, CodexTurn),
  isOnSubscription: isOnChatGpt,
  isInstalled: () => isOnPath(CODEX),
  async check() {
    const version = versionFinding(CODEX, await askVersion(CODEX.command));
    if (version.status === 'fail') return [version];
    const setup = await checkSetup();
    if (isRight(setup)) return [version, ...setup.right];
    return [version, { name: 'config', status: 'fail', detail: setup.left.message }];
  },
  discover: discoverModels,
});
