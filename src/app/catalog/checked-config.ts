import type { LoadedConfig, Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

/**
 * The config of a folder, refused if it has a bare candidate that the scores hold at a level. This is for commands
 * that act on its tiers. Work that is under way reads the config without it, since new scores must not stop that.
 */
export async function checkedConfig(
  { catalog, configFiles }: Needs<'catalog' | 'configFiles'>,
  directory: string,
): Promise<Result<LoadedConfig>> {
  const loaded = await configFiles.forDirectory(directory);
  const scores = await catalog.scores();
  if (loaded._tag === 'Left' || !scores) return loaded;
  const { explainBareCandidates } = await import('./explain-bare-candidates.js');
  const message = await explainBareCandidates({ configFiles }, loaded.right, scores);
  return message === undefined ? loaded : fail('bad-config', message);
}
