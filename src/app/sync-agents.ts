import { isLeft, right } from 'fp-ts/lib/Either.js';
import { agentFileText } from '../domain/agent-file.js';
import { generatedAgents } from '../domain/agents.js';
import type { AgentFile, LoadedConfig, Needs, Result } from '../ports/index.js';

export interface SyncedAgent {
  readonly name: string;
  readonly path: string;
  readonly outcome: 'written' | 'unchanged' | 'hand-written' | 'stale' | 'deleted';
}

export interface SyncedAgents {
  readonly folder: string;
  readonly agents: readonly SyncedAgent[];
}

/** Brings the agent files at a config's scope in line with its tiers. */
export async function syncAgents(
  { agentFiles }: Needs<'agentFiles'>,
  loaded: LoadedConfig,
  { prune }: { readonly prune: boolean },
): Promise<Result<SyncedAgents>> {
  const folder = agentFiles.folder(loaded);
  const listed = await agentFiles.list(folder);
  if (isLeft(listed)) return listed;
  const wanted = generatedAgents(loaded.config);
  const agents: SyncedAgent[] = [];

  for (const agent of wanted) {
    const { name } = agent;
    const path = agentFiles.pathOf(folder, name);
    const rivals = listed.right.filter((file) => file.path === path || file.name === name);
    const handWritten = rivals.find((file) => !file.isOwned);
    const text = agentFileText(agent, wanted, await agentFiles.role(agent.role));
    if (handWritten) agents.push({ name, path: handWritten.path, outcome: 'hand-written' });
    else if (rivals.some((file) => file.text === text)) agents.push({ name, path, outcome: 'unchanged' });
    else {
      const written = await agentFiles.write(path, text);
      if (isLeft(written)) return written;
      agents.push({ name, path, outcome: 'written' });
    }
  }

  const isStale = ({ isOwned, path }: AgentFile): boolean => isOwned && !agents.some((agent) => agent.path === path);
  for (const { name = '', path } of listed.right.filter(isStale)) {
    const removed = prune ? await agentFiles.remove(path) : undefined;
    if (removed && isLeft(removed)) return removed;
    agents.push({ name, path, outcome: prune ? 'deleted' : 'stale' });
  }
  return right({ folder, agents });
}
