import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Ranking } from '../../domain/ranking/rank-entries.js';
import { rankModels } from '../../domain/ranking/rank-models.js';
import type { Needs, Result } from '../../ports/index.js';
import { listAgents, type ObservedAgent } from '../agents/list-agents.js';

export interface Models {
  readonly config: string;
  readonly agents: readonly ObservedAgent[];
  /** What the benchmark suggests for the config's models. */
  readonly ranking: Ranking;
  /** Absent while no scores are cached. */
  readonly credit?: string;
}

export async function reportModels(
  ports: Needs<'catalog' | 'clock' | 'configFiles' | 'store'>,
  directory: string,
): Promise<Result<Models>> {
  const loaded = await ports.configFiles.forDirectory(directory);
  if (isLeft(loaded)) return loaded;
  const agents = await listAgents(ports, directory);
  if (isLeft(agents)) return agents;
  const { path, config } = loaded.right;
  const scores = await ports.catalog.scores();
  const ranking = rankModels({ config, scores, catalog: await ports.catalog.models() });
  return right({ config: path, agents: agents.right, ranking, credit: scores?.credit });
}
