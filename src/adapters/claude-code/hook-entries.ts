import type { SettingsEntry } from '../../ports/index.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { installScript, stopWithoutScript } from './hook-script.js';

/** In seconds. Claude Code ends the watch with its session. */
const WATCH_TIMEOUT = 20 * 24 * 60 * 60;
/** In seconds. Otherwise the line is drawn only after a message, and misses a run that pauses while Claude waits. */
const STATUS_LINE_REFRESH = 5;
const EDITING_TOOLS = 'Write|Edit|MultiEdit|NotebookEdit|mcp__.*';

export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'SubagentStart',
  'PermissionDenied',
  'Stop',
] as const;

export async function installStatusLine(paths: Paths, installation: Installation): Promise<SettingsEntry[]> {
  const command = `${await installScript(paths, installation)} statusline`;
  return [{ path: ['statusLine'], value: { type: 'command', command, refreshInterval: STATUS_LINE_REFRESH } }];
}

/** The commands are the same wherever they are installed, so Claude Code runs each of them once. */
export async function installHooks(paths: Paths, installation: Installation, port: number): Promise<SettingsEntry[]> {
  const command = `${await installScript(paths, installation)} ${port}`;
  const hooks = [{ type: 'command', command }];
  const watch = { type: 'command', command: `${command} watch`, async: true, timeout: WATCH_TIMEOUT };
  const groups: [(typeof HOOK_EVENTS)[number], object][] = [
    ['SessionStart', { hooks }],
    ['SessionStart', { matcher: 'startup|resume', hooks: [watch] }],
    ['UserPromptSubmit', { hooks: [{ type: 'command', command: `${stopWithoutScript(paths, port)}; ${command}` }] }],
    ['PreToolUse', { matcher: 'Agent|Bash|Monitor', hooks }],
    ['PreToolUse', { matcher: EDITING_TOOLS, hooks: [{ type: 'command', command: `${command} edit` }] }],
    ['PreToolUse', { matcher: 'Read', hooks: [{ type: 'command', command: `${command} read` }] }],
    ['PostToolUse', { matcher: 'Agent', hooks }],
    ['SubagentStart', { hooks: [{ type: 'command', command, async: true }] }],
    ['PermissionDenied', { hooks }],
    ['Stop', { hooks }],
  ];
  return groups.map(([event, value]) => ({ path: ['hooks', event], value, isItem: true }));
}
