import type { Needs } from '../../ports/index.js';
import type { AgentPlan } from '../agents/sync-agents.js';
import type { PendingChange } from './changes.js';

export const agentWrites = ({ agentFiles }: Needs<'agentFiles'>, { agents, files }: AgentPlan): PendingChange[] =>
  agents.flatMap(({ path, text }): PendingChange[] => {
    const action = files.some((file) => file.path === path) ? 'update' : 'create';
    return text === undefined ? [] : [{ action, path, make: () => agentFiles.write(path, text) }];
  });
