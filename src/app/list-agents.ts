import { isLeft, right } from 'fp-ts/lib/Either.js';
import { listedAgents, type ListedAgent } from '../domain/agent-listing.js';
import type { Needs, Result } from '../ports/index.js';

export async function listAgents(
  { catalog, configFiles }: Needs<'catalog' | 'configFiles'>,
  directory: string,
): Promise<Result<ListedAgent[]>> {
  const loaded = await configFiles.forDirectory(directory);
  if (isLeft(loaded)) return loaded;
  const scores = await catalog.scores();
  return right(listedAgents({ config: loaded.right.config, scores, catalog: scores && (await catalog.models()) }));
}
