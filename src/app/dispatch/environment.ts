import { KNOWN_PROVIDERS } from '../../domain/known/providers.js';
import type { RunLink } from '../../domain/routing/context.js';
import type { Check, HarnessTask, Variables } from '../../ports/index.js';
import {
  clientVariables,
  formatRunLink,
  HEADERS,
  RUN_HEADER,
  SET_BY_SONATA,
  withoutRouting,
  type Routing,
} from '../client/client-env.js';
import { withoutGitHook } from './git-variables.js';

export type Environment = HarnessTask['env'];

/** Names the innermost run that a process belongs to. */
export const RUN_VARIABLE = 'SONATA_RUN';
export const SESSION_VARIABLE = 'CLAUDE_CODE_SESSION_ID';

/** Each run has a variable of its own, so that a run which it starts carries both marks. */
export const markOf = (id: string): string => `${RUN_VARIABLE}_${id}`;

export const isInSession = (env: Environment): boolean => Boolean(env[SESSION_VARIABLE] || env.CLAUDECODE);

/**
 * Claude Code's credentials, routing and settings, which are no other harness's business. Its key may be one for the
 * user's own base URL, and must not go to Anthropic with a harness that knows only the key.
 */
const OF_CLAUDE = /^(ANTHROPIC_|CLAUDE)/;
/** The user's limits for Claude Code, which neither identify a session nor say where requests go. */
const CLAUDE_LIMITS = /^CLAUDE_CODE_(MAX_(CONTEXT_TOKENS|OUTPUT_TOKENS|RETRIES)|SHELL)$/;

const only = (env: Environment, isKept: (name: string) => boolean): Variables =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value !== undefined && isKept(name) ? [[name, value]] : [])),
  );

/** What a harness sees of the user's environment, both in a run and when it is asked what it can run. */
export const inheritedFrom = (env: Environment): Variables =>
  only(withoutGitHook(env), (name) => name !== SET_BY_SONATA && !OF_CLAUDE.test(name));

export const harnessEnvironment = (env: Environment, id: string): Variables => ({
  ...inheritedFrom(env),
  [RUN_VARIABLE]: id,
  [markOf(id)]: '1',
});

/** For the claude harness, which calls only the router. So no credential, base URL or cloud of the user's matters. */
export function routedEnvironment(env: Environment, routing: Routing, link: RunLink): Variables {
  const limits = only(withoutRouting(only(env, () => true)), (name) => CLAUDE_LIMITS.test(name));
  const own = { ...harnessEnvironment(env, link.run), ...limits };
  return { ...own, ...clientVariables(routing, { ...own, [HEADERS]: `${RUN_HEADER}: ${formatRunLink(link)}` }) };
}

/** A check runs code that models wrote, and calls no model. */
export function checkEnvironment({ env, directory, keyVariables = [] }: Check): Variables {
  const known = KNOWN_PROVIDERS.flatMap((row) => [row.keyVariable, ...(row.otherKeyVariables ?? [])]);
  const keys = new Set([...known, ...keyVariables]);
  const isKept = (name: string): boolean => !keys.has(name) && !/_API_KEY$|^OLDPWD$/.test(name);
  return { ...only(inheritedFrom(env), isKept), PWD: directory };
}

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD)S?$/i;
/** A shorter value may be an ordinary word. */
const SHORTEST_SECRET = 12;

/** A gateway's error may quote the key that it was sent, and harnesses pass that on. */
export const withoutSecrets = (text: string, env: Environment): string =>
  Object.values(only(env, (name) => SECRET_NAME.test(name)))
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
