import type { AgentFiles } from '../../ports/index.js';

export function createAgentFiles(..._dependencies: unknown[]): AgentFiles {
  throw new Error('AgentFiles has no adapter yet');
}
