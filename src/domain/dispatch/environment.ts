import type { HarnessTask, Variables } from '../../ports/index.js';
import { HEADERS, SET_BY_SONATA } from '../client-env.js';
import { formatRunLink, RUN_HEADER, type RunLink } from '../run-link.js';

export type Environment = HarnessTask['env'];

/** Names the innermost run that a process belongs to. */
export const RUN_VARIABLE = 'SONATA_RUN';
export const SESSION_VARIABLE = 'CLAUDE_CODE_SESSION_ID';

/** Each run has a variable of its own, so that a run which it starts carries both marks. */
export const markOf = (id: string): string => `${RUN_VARIABLE}_${id}`;

export const isInSession = (env: Environment): boolean => Boolean(env[SESSION_VARIABLE] || env.CLAUDECODE);

/** What ties a process to the session that started it. */
const OF_THE_SESSION =
  /^CLAUDE(CODE|_PID|_PROJECT_DIR|_ENV_FILE|_EFFORT|_CODE_(\w*SESSION\w*|ENTRYPOINT|EXECPATH|SSE_PORT|MESSAGING_\w+))$/;
/** Claude Code's credentials, routing and settings, which are no other harness's business. */
const OF_CLAUDE = /^(ANTHROPIC_|CLAUDE)/;
/** A git hook passes these on, and they would point the harness's git at the wrong tree. */
const OF_A_GIT_HOOK = /^GIT_(DIR|WORK_TREE|INDEX_FILE)$/;

function marked(env: Environment, id: string, dropped: RegExp): Environment {
  const isKept = (name: string): boolean => name !== SET_BY_SONATA && !dropped.test(name) && !OF_A_GIT_HOOK.test(name);
  const kept = Object.entries(env).filter(([name]) => isKept(name));
  return { ...Object.fromEntries(kept), [RUN_VARIABLE]: id, [markOf(id)]: '1' };
}

export const harnessEnvironment = (env: Environment, id: string): Environment => marked(env, id, OF_CLAUDE);

/** For the claude harness, which keeps the user's credential and comes back through the router. */
export const routedEnvironment = (env: Environment, routing: Variables, link: RunLink): Environment => ({
  ...marked(env, link.run, OF_THE_SESSION),
  ...routing,
  [HEADERS]: [routing[HEADERS] ?? [], `${RUN_HEADER}: ${formatRunLink(link)}`].flat().join('\n'),
});
