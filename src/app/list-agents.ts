import { map } from 'fp-ts/lib/Either.js';
import { tierAgents, type TierAgent } from '../domain/agents.js';
import type { LoadedConfig, Needs, Result } from '../ports/index.js';

export async function listAgents(
  { configFiles }: Needs<'configFiles'>,
  directory: string,
): Promise<Result<TierAgent[]>> {
  return map(({ config }: LoadedConfig) => tierAgents(config))(await configFiles.forDirectory(directory));
}
