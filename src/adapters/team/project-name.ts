import { homedir } from 'node:os';
import { basename } from 'node:path';
import { RecentMap } from '../../domain/routing/recent-map.js';
import { gitWith } from '../system/git.js';
import { sharedText } from './shared.js';

/** A remote may be added or changed while a router runs. */
const FRESH_MS = 60_000;
const known = new RecentMap<string, { readonly name: Promise<string>; readonly at: number }>(256);

/**
 * The last part alone, since hosts put different paths before it for ssh and for https, and a fork has another owner.
 * A remote helper's address, after `::`, may be a command line.
 */
export function repositoryName(remote: string): string | undefined {
  if (/^[\w+.-]+::/.test(remote)) return undefined;
  const path = remote.includes('://') ? URL.parse(remote)?.pathname : remote.replace(/^[^/]*:/, '');
  const last = path
    ?.replace(/[?#;].*/, '')
    .replace(/[/\\]*(?:\.git)?[/\\]*$/i, '')
    .split(/[/\\]/)
    .at(-1)
    ?.replaceAll('%20', ' ');
  return last !== undefined && /^(?!\.+$)[^@:]+$/.test(last) ? last : undefined;
}

/** Nothing if git cannot tell, as for a folder that is gone. */
async function nameByGit(folder: string): Promise<string | undefined> {
  // A home folder that is a repository of dotfiles is not the repository of the folders in it.
  const listed = await gitWith(
    { cwd: folder, env: { ...process.env, GIT_CEILING_DIRECTORIES: homedir() } },
    'remote',
    '-v',
  );
  if (listed._tag === 'Left') return undefined;
  const remotes = [...listed.right.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)];
  const url = (remotes.find(([, name]) => name === 'origin') ?? remotes[0])?.[2];
  return repositoryName(url ?? '') ?? basename(folder);
}

/**
 * The name that a team knows a project by. It is in lower case, as hosts take any. Only the first call for a folder
 * waits for git, and none fails.
 */
export function projectName(folder: string): Promise<string> {
  const [last, at] = [known.get(folder), performance.now()];
  if (last && at - last.at < FRESH_MS) return last.name;
  const name = nameByGit(folder)
    .catch(() => undefined)
    .then(async (found) => sharedText(found ?? (await last?.name) ?? basename(folder)).toLowerCase());
  known.set(folder, { name: last?.name ?? name, at });
  void name.then(() => known.set(folder, { name, at }));
  return last?.name ?? name;
}
