import type { Assignment, Caller, RouterContext } from './context.js';

/** The topmost agent above the caller. A header names only the parent, so the chain is remembered. */
export async function taskOf(
  { state, store }: Pick<RouterContext, 'state' | 'store'>,
  { agent, parentAgent }: Pick<Caller, 'agent' | 'parentAgent'>,
): Promise<string | undefined> {
  if (agent === undefined || parentAgent === undefined) return agent;
  const known = state.tasks.get(agent) ?? state.tasks.get(parentAgent);
  const recorded = known === undefined ? await store.taskOf(parentAgent) : undefined;
  const task = known ?? (recorded?._tag === 'Right' ? recorded.right : undefined) ?? parentAgent;
  state.tasks.set(agent, task);
  return task;
}

/** All that a tier does for one session in Claude's place is one task, or `task_usd` alone would not bound it. */
const standInTask = ({ session }: Caller): string | undefined => session && `main-${session}`;

/** Notes who is talking to Claude: its agents can start sonata's, and its model is what savings are measured by. */
export function observeClaudeTurn({ state }: RouterContext, caller: Caller, model: string, hasTools: boolean): void {
  const { session, agent, parentAgent } = caller;
  if (agent !== undefined && parentAgent !== undefined)
    state.tasks.set(agent, state.tasks.get(parentAgent) ?? parentAgent);
  // Titles and permission checks go to smaller models, and have no tools.
  if (session !== undefined && agent === undefined && hasTools) state.sessionModels.set(session, model);
}

/** The task whose cap a request counts against. */
export const taskFor = async (
  router: RouterContext,
  { caller, candidateList }: Assignment,
): Promise<string | undefined> => (candidateList.route === 'stand-in' ? standInTask(caller) : taskOf(router, caller));
