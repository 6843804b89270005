// What a client sends so that the router knows it.
import type { RunLink } from '../../domain/routing/context.js';
import type { SettingsEntry, Variables } from '../../ports/index.js';
import { proxyException } from './client-proxy.js';

export const TOKEN_HEADER = 'x-sonata-token';
/** Holds a folder, percent-encoded, since a header cannot carry every character of a path. */
export const PROJECT_HEADER = 'x-sonata-project';

export const routerUrl = (port: number): string => `http://127.0.0.1:${port}`;

export const BASE_URL = 'ANTHROPIC_BASE_URL';
export const HEADERS = 'ANTHROPIC_CUSTOM_HEADERS';
/** One value for all agents, so sonata sets none: the router has each compacted at its own tier's window. */
export const WINDOW = 'CLAUDE_CODE_MAX_CONTEXT_TOKENS';
export const AUTO_MODE_SERVER = 'CLAUDE_CODE_AUTO_MODE_SERVER';
/** Lists the `NAME=value` pairs that sonata set, so that they can be told from the user's wherever they turn up. */
export const SET_BY_SONATA = 'SONATA_SET';

const isSonataHeader = (line: string): boolean => /^\s*x-sonata-/i.test(line);
const linesOf = (headers = ''): string[] => headers.split(/\r?\n/).filter((line) => line.trim());

export function headerIn(variables: Variables, name: string): string | undefined {
  const line = linesOf(variables[HEADERS]).find((header) => header.startsWith(`${name}:`));
  return line?.slice(name.length + 1).trim();
}

export const isRouted = (variables: Variables): boolean =>
  BASE_URL in variables && !(BASE_URL in withoutRouting(variables));

/** `variables` less what sonata put there. A value that the user has changed since is theirs. */
export function withoutRouting(variables: Variables, marks = variables[SET_BY_SONATA] ?? ''): Variables {
  const pairs = marks.split(' ');
  const kept = Object.entries(variables).flatMap(([name, value]): [string, string][] => {
    if (name === SET_BY_SONATA || pairs.includes(`${name}=${value}`)) return [];
    if (name !== HEADERS || !linesOf(value).some(isSonataHeader)) return [[name, value]];
    const others = linesOf(value).filter((line) => !isSonataHeader(line));
    return others.length > 0 ? [[name, others.join('\n')]] : [];
  });
  return Object.fromEntries(kept);
}

function marked(variables: Variables): Variables {
  const pairs = Object.entries(variables).map((pair) => pair.join('='));
  return { ...variables, [SET_BY_SONATA]: pairs.join(' ') };
}

export interface Routing {
  readonly port: number;
  readonly token: string;
  /** Absent for machine-wide routing, where the hooks tell the router a session's project. */
  readonly projectRoot?: string;
  /** In auto mode, Claude Code is to ask a Claude model for each verdict itself. */
  readonly clientVerdicts?: boolean;
}

/** What points Claude Code at the router. `own` is what the user has set: their headers and choices stay. */
export function clientVariables(routing: Routing, own: Variables): Variables {
  const { port, token, projectRoot, clientVerdicts } = routing;
  const headers = [...linesOf(own[HEADERS]), `${TOKEN_HEADER}: ${token}`];
  if (projectRoot !== undefined) headers.push(`${PROJECT_HEADER}: ${encodeURIComponent(projectRoot)}`);
  return {
    [HEADERS]: headers.join('\n'),
    ...marked({
      [BASE_URL]: routerUrl(port),
      ...proxyException(own),
      ...(clientVerdicts && !own[AUTO_MODE_SERVER] ? { [AUTO_MODE_SERVER]: '0' } : {}),
    }),
  };
}

export const variableEntries = (variables: Variables): SettingsEntry[] =>
  Object.entries(variables).map(([name, value]) => ({ path: ['env', name], value }));

/** Marks the requests of a run on the claude harness, so that the router records them under that run. */
export const RUN_HEADER = 'x-sonata-run';

export const formatRunLink = (link: RunLink): string => encodeURIComponent(JSON.stringify(link));
