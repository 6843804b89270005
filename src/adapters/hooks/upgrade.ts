// Brings settings up to date at a session's start: those of an earlier release, or from before the judge or the date changed.
import { join } from 'node:path';
import { hasSonatasSwitch, needsClientVerdicts } from '../../app/client/auto-mode.js';
import { AUTO_MODE_SERVER, TOKEN_HEADER } from '../../app/client/client-env.js';
import type { Variables } from '../../ports/index.js';
import { isSonataEditHook, isSonataHook, isSonataReadHook } from '../claude-code/hook-commands.js';
import { userFolder } from '../claude-code/locations.js';
import { fieldsOf, itemsOf, parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';
import { namesJudge } from './auto-mode.js';

interface RoutedFile {
  readonly path: string;
  readonly lacksEditHook: boolean;
  readonly lacksReadHook: boolean;
  readonly hasSwitch: boolean;
}

function readRouted(path: string): RoutedFile[] {
  const text = readIfReadable(path) ?? '';
  if (!text.includes(TOKEN_HEADER)) return [];
  // Trimming drops a byte order mark.
  const settings = fieldsOf(parseJson(text.trim()));
  const hooks = itemsOf(fieldsOf(settings.hooks).PreToolUse).flatMap((group) => itemsOf(fieldsOf(group).hooks));
  const variables = Object.entries(fieldsOf(settings.env)).filter(([, value]) => typeof value === 'string');
  return [
    {
      path,
      lacksEditHook: hooks.some(isSonataHook) && !hooks.some(isSonataEditHook),
      lacksReadHook: hooks.some(isSonataHook) && !hooks.some(isSonataReadHook),
      hasSwitch: hasSonatasSwitch(Object.fromEntries(variables) as Variables),
    },
  ];
}

const hasSwitch = (files: readonly RoutedFile[]): boolean => files.some((file) => file.hasSwitch);

/** Gives a message for the user when it could not, or when this session does not get the change. */
export function upgradeSettings(directory: string, paths: Paths, bin: string): string | undefined {
  const files = [join(directory, '.claude', 'settings.local.json'), join(userFolder(paths.home), 'settings.json')];
  const before = files.flatMap(readRouted);
  if (before.length === 0) return undefined;
  const hasJudge = namesJudge(paths);
  const isSwitchWrong = needsClientVerdicts(hasJudge, Date.now())
    ? !hasSwitch(before) && !process.env[AUTO_MODE_SERVER]
    : hasSwitch(before);
  if (!isSwitchWrong && !before.some((file) => file.lacksEditHook || file.lacksReadHook)) return undefined;

  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { status } = spawnSync(process.execPath, [bin, 'refresh-routing'], {
    cwd: directory,
    stdio: 'ignore',
    timeout: 10_000,
  });
  const after = files.flatMap(readRouted);
  const left = after.find(({ lacksEditHook }) => lacksEditHook);
  if (left)
    return `sonata's hooks in ${left.path} are out of date, so its agents can edit sonata.toml unasked. Run \`sonata sync\`.`;
  if (status !== 0 && isSwitchWrong) return "sonata's settings for auto mode are out of date. Run `sonata sync`.";
  if (!hasSwitch(before) || hasSwitch(after)) return undefined;
  const gain = hasJudge ? "your judge checks agents' calls" : "your own conversation gets Anthropic's verdicts";
  return `sonata took ${AUTO_MODE_SERVER} out of your settings, but a running session keeps it. Restart Claude Code, so that in auto mode ${gain}.`;
}
