import type { SettingsEntry } from '../../ports/index.js';

/**
 * What Claude may run without asking. A final `:*` allows any arguments, so a command with a flag that spends money or
 * edits a file is listed whole. No rule may match `sonata approve --yes`, which is the user's decision.
 */
const ALLOWED_COMMANDS = ['status:*', 'usage:*', 'agents --list', 'agents --json', 'route status', 'doctor'];

export const ALLOW_RULES: readonly string[] = ALLOWED_COMMANDS.map((command) => `Bash(sonata ${command})`);

export const ALLOW_LIST_PATH: readonly string[] = ['permissions', 'allow'];

export const ALLOW_LIST: readonly SettingsEntry[] = ALLOW_RULES.map((value) => ({
  path: ALLOW_LIST_PATH,
  value,
  isItem: true,
}));
