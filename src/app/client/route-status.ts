import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Needs, Result, Scope } from '../../ports/index.js';
import { BASE_URL, headerIn, isRouted, TOKEN_HEADER, WINDOW } from './client-env.js';
import { isRouterUrl, variablesInEffect } from './client-layers.js';

export interface RouteStatus {
  readonly on: boolean;
  /** Where routing is switched on. */
  readonly source?: string;
  readonly url?: string;
  readonly window?: number;
  /** What keeps routing from working, each with its fix. */
  readonly faults: readonly string[];
}

/** What a session started in `directory` would get, or at machine scope one started outside any project. */
export async function routeStatus(
  { clientSettings, configFiles, credentials }: Needs<'clientSettings' | 'configFiles' | 'credentials'>,
  directory: string,
  scope: Scope,
): Promise<Result<RouteStatus>> {
  const projectRoot = scope === 'project' ? await configFiles.projectRoot(directory) : undefined;
  const read = await clientSettings.layers(projectRoot);
  if (isLeft(read)) return read;
  const layers = read.right;
  const routed = layers.find(({ variables }) => isRouted(variables));
  if (!routed) return right({ on: false, faults: [] });

  const token = await credentials.routerToken();
  if (isLeft(token)) return token;
  const { port } = await configFiles.routerSettings();
  const effective = variablesInEffect(layers);
  const url = routed.variables[BASE_URL];
  const winner = layers.find(({ variables }) => BASE_URL in variables);
  const repair = routed.level === 'user' && winner === routed ? 'sonata route on --global' : 'sonata route on';
  const hasToken = (variables: typeof effective): boolean => headerIn(variables, TOKEN_HEADER) === token.right;
  const faults = [
    effective[BASE_URL] !== url && `${winner?.source ?? ''} overrides ${BASE_URL}. Run \`${repair}\`.`,
    !isRouterUrl(url, port) && `The router's port is now ${port}. Run \`${repair}\`.`,
    !hasToken(routed.variables) && `The router's token has changed. Run \`${repair}\`.`,
    hasToken(routed.variables) &&
      !hasToken(effective) &&
      "This project's custom headers replace the ones with the router's token. Run `sonata route on`.",
    !layers.some(({ hasHooks }) => hasHooks) &&
      `Without sonata's hooks nothing starts the router or limits delegation. Run \`${repair}\`.`,
  ].filter((problem) => problem !== false);
  return right({ on: true, source: routed.source, url, window: Number(effective[WINDOW]) || undefined, faults });
}
