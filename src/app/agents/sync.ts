import { flatMap, isLeft, right } from 'fp-ts/lib/Either.js';
import type { Needs, Result } from '../../ports/index.js';
import { checkedConfig } from '../catalog/checked-config.js';
import type { RoutingPorts } from '../client/client-variables.js';
import { refreshStatusLine } from '../client/install-status-line.js';
import { refreshRouting } from '../client/route-on.js';
import { syncAgents, type Pruning, type SyncedAgents } from './sync-agents.js';

export interface Synced extends SyncedAgents {
  readonly config: string;
  /** Settings files whose routing was brought up to date. */
  readonly updatedSettings: readonly string[];
  readonly isRouted: boolean;
}

/** Updates all that is derived from the config in use: its agents, and routing and the status line where they are on. */
export async function sync(
  ports: Needs<'agentFiles'> & RoutingPorts,
  directory: string,
  pruning: Pruning,
): Promise<Result<Synced>> {
  const loaded = await checkedConfig(ports, directory);
  if (isLeft(loaded)) return loaded;
  const agents = await syncAgents(ports, loaded.right, pruning);
  if (isLeft(agents)) return agents;
  const statusLine = await refreshStatusLine(ports, directory);
  if (isLeft(statusLine)) return statusLine;
  const synced = { config: loaded.right.path, ...agents.right };
  return flatMap(await refreshRouting(ports, directory), (routing) => right({ ...synced, ...routing }));
}
