// Claude Code sends even loopback requests to a proxy, which would get the token and the source in the clear.
import type { Variables } from '../../ports/index.js';

const ROUTER_HOST = '127.0.0.1';

const exceptionsIn = (variables: Variables): string[] =>
  [variables.no_proxy, variables.NO_PROXY]
    .join()
    .split(/[\s,]+/)
    .filter(Boolean);

export const proxiesRouter = (variables: Variables): boolean =>
  ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'].some((name) => variables[name]) &&
  !exceptionsIn(variables).some((entry) => entry === '*' || entry.split(':')[0] === ROUTER_HOST);

/** The user's own exceptions and the router, when they have a proxy that would otherwise come between. */
export const proxyException = (own: Variables): Variables =>
  proxiesRouter(own) ? { NO_PROXY: [...new Set(exceptionsIn(own)), ROUTER_HOST].join() } : {};
