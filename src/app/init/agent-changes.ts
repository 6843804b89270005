// What init shows of the agents, and does to their files.
import { tierAgents } from '../../domain/delegation/agents.js';
import type { Config, Needs } from '../../ports/index.js';
import type { AgentPlan } from '../agents/sync-agents.js';
import type { PendingChange } from './changes.js';

export interface AgentSummary {
  readonly name: string;
  readonly candidates: readonly string[];
}

export const agentSummaries = (config: Config): AgentSummary[] =>
  tierAgents(config).map(({ name, candidates }) => ({ name, candidates: candidates.map(({ key }) => key) }));

export const agentDeletion = ({ agentFiles }: Needs<'agentFiles'>, path: string): PendingChange => ({
  action: 'delete',
  path,
  make: () => agentFiles.remove(path),
});

export const agentChanges = (ports: Needs<'agentFiles'>, { agents, files }: AgentPlan): PendingChange[] =>
  agents.flatMap(({ path, text, outcome }): PendingChange[] => {
    if (outcome === 'deleted') return [agentDeletion(ports, path)];
    const action = files.some((file) => file.path === path) ? 'update' : 'create';
    return text === undefined ? [] : [{ action, path, make: () => ports.agentFiles.write(path, text) }];
  });
