// Brings the settings of an earlier release up to date, since they do not run the hook before an edit.
import { join } from 'node:path';
import { TOKEN_HEADER } from '../../app/client/client-env.js';
import { isSonataEditHook, isSonataHook } from '../claude-code/hook-commands.js';
import { userFolder } from '../claude-code/locations.js';
import { fieldsOf, itemsOf, parseJson } from '../system/outside-data.js';
import { readIfReadable } from '../system/read-file.js';

function lacksEditHook(file: string): boolean {
  const text = readIfReadable(file) ?? '';
  // Trimming drops a byte order mark.
  const groups = itemsOf(fieldsOf(fieldsOf(parseJson(text.trim())).hooks).PreToolUse);
  const hooks = groups.flatMap((group) => itemsOf(fieldsOf(group).hooks));
  return text.includes(TOKEN_HEADER) && hooks.some(isSonataHook) && !hooks.some(isSonataEditHook);
}

/** Gives a message for the user when it could not. */
export function upgradeSettings(directory: string, home: string, bin: string): string | undefined {
  const files = [join(directory, '.claude', 'settings.local.json'), join(userFolder(home), 'settings.json')];
  if (!files.some(lacksEditHook)) return undefined;
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  spawnSync(process.execPath, [bin, 'refresh-routing'], { cwd: directory, stdio: 'ignore', timeout: 10_000 });
  const left = files.find(lacksEditHook);
  return (
    left &&
    `sonata's hooks in ${left} are out of date, so its agents can edit sonata.toml unasked. Run \`sonata sync\`.`
  );
}
