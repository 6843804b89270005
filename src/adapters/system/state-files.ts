import { join } from 'node:path';
import type { Paths } from './paths.js';

const NAMES = {
  keys: 'keys.json',
  logins: 'logins.json',
  trust: 'trust.json',
  team: 'team.json',
  token: 'token.json',
  ledger: 'ledger.db',
  adjustments: 'adjustments.json',
  lastGood: 'router-settings.json',
  caches: 'cache',
  copies: 'copies',
  hook: 'claude-hook',
  uninstaller: 'uninstall.mjs',
};

/** Where one of the things that several adapters must agree on is kept. */
export const statePath = ({ state }: Pick<Paths, 'state'>, name: keyof typeof NAMES): string =>
  join(state, NAMES[name]);
