import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as t from 'io-ts';
import { quote } from 'shlex';
import writeFileAtomic from 'write-file-atomic';
import type { SettingsEntry } from '../../ports/index.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { readIfPresent } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';

const SCRIPT = 'claude-hook';
/** In seconds. Claude Code ends the watch with its session. */
const WATCH_TIMEOUT = 20 * 24 * 60 * 60;

export const HOOK_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'SubagentStart',
  'PermissionDenied',
  'Stop',
] as const;

const Hook = t.type({ command: t.string });

export const isSonataHook = (hook: unknown): boolean =>
  Hook.is(hook) && new RegExp(String.raw`/${SCRIPT}'? \d+( watch)?$`).test(hook.command);

export const isSonataStatusLine = (line: unknown): boolean =>
  Hook.is(line) && new RegExp(`/${SCRIPT}'? statusline$`).test(line.command);

/** Settings name this script and not Node or the package, both of which move with upgrades. */
const scriptText = ({ state }: Paths, { hook }: Installation): string => `#!/bin/sh
# Claude Code runs sonata's hooks through this file. \`sonata sync\` rewrites it.
node=${quote(process.execPath)}
hook=${quote(hook)}
[ -x "$node" ] || node=node
[ -f "$hook" ] || hook="$(dirname "$(readlink -f "$(command -v sonata)")")/hook.cjs"
case $hook in /*) [ -f "$hook" ] ;; *) false ;; esac || {
  echo 'sonata has moved or is gone. Install it, then run "sonata sync" or "sonata route off".' >&2
  exit 1
}
[ "$1" != statusline ] || hook="$(dirname "$hook")/sonata.js"
XDG_STATE_HOME=${quote(dirname(state))} exec "$node" "$hook" "$@"
`;

/** Gives the shell words that run the script. */
async function installScript(paths: Paths, installation: Installation): Promise<string> {
  const script = statePath(paths, 'hook');
  const text = scriptText(paths, installation);
  if (readIfPresent(script) !== text) {
    await mkdir(paths.state, { recursive: true, mode: 0o700 });
    await writeFileAtomic(script, text, { mode: 0o700 });
  }
  return `exec ${quote(script)}`;
}

export async function installStatusLine(paths: Paths, installation: Installation): Promise<SettingsEntry[]> {
  const command = `${await installScript(paths, installation)} statusline`;
  return [{ path: ['statusLine'], value: { type: 'command', command } }];
}

/** The commands are the same wherever they are installed, so Claude Code runs each of them once. */
export async function installHooks(paths: Paths, installation: Installation, port: number): Promise<SettingsEntry[]> {
  const command = `${await installScript(paths, installation)} ${port}`;
  const hooks = [{ type: 'command', command }];
  const watch = { type: 'command', command: `${command} watch`, async: true, timeout: WATCH_TIMEOUT };
  const groups: [(typeof HOOK_EVENTS)[number], object][] = [
    ['SessionStart', { hooks }],
    ['SessionStart', { matcher: 'startup|resume', hooks: [watch] }],
    ['UserPromptSubmit', { hooks }],
    ['PreToolUse', { matcher: 'Agent|Bash|Monitor', hooks }],
    ['SubagentStart', { hooks: [{ type: 'command', command, async: true }] }],
    ['PermissionDenied', { hooks }],
    ['Stop', { hooks }],
  ];
  return groups.map(([event, value]) => ({ path: ['hooks', event], value, isItem: true }));
}
