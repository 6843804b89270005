import type { Caller, Router } from './context.js';

/** The topmost agent above the caller. A header names only the parent, so the chain is remembered. */
export async function taskOf(
  { memory, store }: Pick<Router, 'memory' | 'store'>,
  { agent, parentAgent }: Pick<Caller, 'agent' | 'parentAgent'>,
): Promise<string | undefined> {
  if (agent === undefined || parentAgent === undefined) return agent;
  const known = memory.tasks.get(agent) ?? memory.tasks.get(parentAgent);
  const recorded = known === undefined ? await store.taskOf(parentAgent) : undefined;
  const task = known ?? (recorded?._tag === 'Right' ? recorded.right : undefined) ?? parentAgent;
  memory.tasks.set(agent, task);
  return task;
}

/** Notes who is talking to Claude: its agents can start sonata's, and its model is what savings are measured by. */
export function observeClaudeTurn({ memory }: Router, caller: Caller, model: string, hasTools: boolean): void {
  const { session, agent, parentAgent } = caller;
  if (agent !== undefined && parentAgent !== undefined)
    memory.tasks.set(agent, memory.tasks.get(parentAgent) ?? parentAgent);
  // Titles and permission checks go to smaller models, and have no tools.
  if (session !== undefined && agent === undefined && hasTools) memory.sessionModels.set(session, model);
}
