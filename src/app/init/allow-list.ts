import type { SettingsEntry } from '../../ports/index.js';

/** A run never gets more than the session has, and is held to the caps, as an agent is. */
const RUN_COMMANDS = ['dispatch', 'run', 'wait', 'tail', 'cancel', 'log', 'verify', 'runs'].map((name) => `${name}:*`);

/**
 * What Claude may run without asking. A final `:*` allows any arguments, so any other command with a flag that spends
 * money or edits a file is listed whole. No rule may match `sonata approve --yes`, which is the user's decision.
 */
const ALLOWED_COMMANDS = [
  'status:*',
  'usage:*',
  'agents --list',
  'agents --json',
  'route status',
  'doctor',
  ...RUN_COMMANDS,
];

export const ALLOW_RULES: readonly string[] = ALLOWED_COMMANDS.map((command) => `Bash(sonata ${command})`);

export const ALLOW_LIST_PATH: readonly string[] = ['permissions', 'allow'];

export const ALLOW_LIST: readonly SettingsEntry[] = ALLOW_RULES.map((value) => ({
  path: ALLOW_LIST_PATH,
  value,
  isItem: true,
}));
