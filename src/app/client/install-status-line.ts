import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import type { Needs, Result, Scope } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

export interface StatusLineChange {
  readonly file: string;
  readonly isOn: boolean;
}

/** Puts sonata's status line in Claude Code's settings, or takes it out. It never replaces or hides the user's own. */
export async function setStatusLine(
  { clientSettings, configFiles }: Needs<'clientSettings' | 'configFiles'>,
  { directory, scope, isOn }: { readonly directory: string; readonly scope: Scope; readonly isOn: boolean },
): Promise<Result<StatusLineChange>> {
  const projectRoot = scope === 'project' ? await configFiles.projectRoot(directory) : undefined;
  const layers = await clientSettings.layers(projectRoot);
  if (isLeft(layers)) return layers;
  const own = layers.right.find(({ hasOwnStatusLine }) => hasOwnStatusLine);
  if (isOn && own)
    return fail(
      'conflict',
      `You have a status line in ${own.source}, and it stays. To show sonata's in it, have its script pipe the same input to \`sonata statusline\`.`,
    );
  const entries = isOn ? await clientSettings.statusLine() : right([]);
  if (isLeft(entries)) return entries;
  const file = clientSettings.file(projectRoot);
  return map(() => ({ file, isOn }))(await clientSettings.put(file, 'status-line', entries.right));
}

/** Brings an installed status line up to date. It installs none. */
export async function refreshStatusLine(
  { clientSettings, configFiles }: Needs<'clientSettings' | 'configFiles'>,
  directory: string,
): Promise<Result<void>> {
  const projectRoot = await configFiles.projectRoot(directory);
  const layers = await clientSettings.layers(projectRoot);
  if (isLeft(layers)) return layers;
  for (const file of [clientSettings.file(), clientSettings.file(projectRoot)]) {
    if (!layers.right.some(({ source, hasUntimedStatusLine }) => source === file && hasUntimedStatusLine)) continue;
    const entries = await clientSettings.statusLine();
    const change = isLeft(entries) ? entries : await clientSettings.put(file, 'status-line', entries.right);
    if (isLeft(change)) return change;
  }
  return right(undefined);
}
