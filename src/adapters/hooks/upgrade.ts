// Brings the settings of an earlier release up to date, since they do not run the hook before an edit.
import { join } from 'node:path';
import { TOKEN_HEADER } from '../../app/client/client-env.js';
import { userFolder } from '../claude-code/locations.js';
import { readIfReadable } from '../system/read-file.js';

function lacksEditHook(file: string): boolean {
  const text = readIfReadable(file) ?? '';
  return text.includes(TOKEN_HEADER) && /\/claude-hook'? \d+"/.test(text) && !/\/claude-hook'? \d+ edit"/.test(text);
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
