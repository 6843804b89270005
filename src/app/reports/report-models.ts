import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Ranking } from '../../domain/ranking/rank-entries.js';
import { rankModels } from '../../domain/ranking/rank-models.js';
import type { Result } from '../../ports/index.js';
import { listWithTrials, type Listing, type ListingPorts } from '../agents/list-with-trials.js';

export interface Models extends Listing {
  readonly config: string;
  /** What the benchmark suggests for the config's models. */
  readonly ranking: Ranking;
  /** Absent while no scores are cached. */
  readonly credit?: string;
}

export async function reportModels(ports: ListingPorts, directory: string): Promise<Result<Models>> {
  const loaded = await ports.configFiles.forDirectory(directory);
  if (isLeft(loaded)) return loaded;
  const listing = await listWithTrials(ports, directory);
  if (isLeft(listing)) return listing;
  const { path, config } = loaded.right;
  const scores = await ports.catalog.scores();
  const ranking = rankModels({ config, scores, catalog: await ports.catalog.models() });
  return right({ ...listing.right, config: path, ranking, credit: scores?.credit });
}
