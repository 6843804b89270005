import type { Server } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { keepCatalogFresh } from '../../app/catalog/refresh-catalog.js';
import { routerUrl } from '../../app/client/client-env.js';
import { ROUTER_PORTS } from '../../domain/routing/context.js';
import { createRouter } from '../../domain/routing/router.js';
import type { LoadPorts, RunningRouter } from '../../ports/index.js';
import { RouterServer, type RouterServerOptions } from './server.js';

export interface StartOptions extends Pick<RouterServerOptions, 'loadPage' | 'log'> {
  readonly ports: LoadPorts;
  readonly identity: RunningRouter;
}

export interface Serving {
  readonly server: RouterServer;
  /** Says that it serves, and opens the ledger. */
  announce(): Promise<void>;
  /** Ends its work in the background, once the port has closed. */
  finish(): Promise<void>;
}

/** Loads all that answers requests, behind a port that is already open. */
export async function startServing(http: Server, { ports, identity, loadPage, log }: StartOptions): Promise<Serving> {
  // A request lives as long as its reply, so it outlives any young generation. Growing that one only adds 50 MB.
  setFlagsFromString('--semi-space-growth-factor=1');
  const loaded = await ports(...ROUTER_PORTS, 'runs', 'supervisors', 'team');
  void loaded.store.followTeam?.();
  const router = createRouter(loaded, log);
  const server = new RouterServer(http, { router, ports: loaded, loadPage, log });
  const stopRefreshing = keepCatalogFresh(loaded);
  return {
    server,
    async announce() {
      log(`sonata ${identity.version} is serving on ${routerUrl(identity.port)} (pid ${identity.pid}).`);
      // Opening the ledger now settles what a crash left, and spares the first request the wait.
      const ledger = await loaded.store.balances([]);
      if (ledger._tag === 'Left') log(ledger.left.message);
    },
    async finish() {
      stopRefreshing();
      await server.settled();
      await router.finish();
    },
  };
}
