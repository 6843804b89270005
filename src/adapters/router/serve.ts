import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { right } from 'fp-ts/lib/Either.js';
import { keepCatalogFresh } from '../../app/catalog/refresh-catalog.js';
import { ROUTER_PORTS, type Router } from '../../app/routing/context.js';
import { RouterMemory } from '../../app/routing/memory.js';
import { routerUrl } from '../../domain/client/client-env.js';
import { fail, messageOf } from '../../domain/problem.js';
import type { Needs, Ports, Result, RunningRouter } from '../../ports/index.js';
import { thisInstallation } from '../system/installation.js';
import { errorCode } from '../system/read-file.js';
import { RouterServer } from './server.js';

export interface ServeOptions {
  readonly ports: <Name extends keyof Ports>(...names: Name[]) => Promise<Needs<Name>>;
  /** Take the port over from a router that is running. */
  readonly replace: boolean;
  readonly log: (line: string) => void;
}

function explainListenError(error: unknown, port: number, configPath: string): Result<never> {
  const cause = errorCode(error) === 'EADDRINUSE' ? 'another program is using it' : messageOf(error);
  return fail(
    'conflict',
    `Cannot listen on port ${port}: ${cause}. Choose another with [native.ports] router in ${configPath}.`,
  );
}

function drainOnSignals(server: RouterServer, log: ServeOptions['log']): void {
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => {
      if (!server.http.listening) return server.http.closeAllConnections();
      log('Stopping when the requests in flight have finished. Interrupt again to drop them.');
      server.drain();
    });
}

/** Runs the router until it is stopped. */
export async function serve({ ports, replace, log }: ServeOptions): Promise<Result<RunningRouter>> {
  const { configFiles, routerProcess } = await ports('configFiles', 'routerProcess');
  const { port } = await configFiles.routerSettings();
  const identity = { pid: process.pid, port, version: thisInstallation().version, startedAt: Date.now() };

  const running = await routerProcess.find();
  if (running && !replace)
    return fail(
      'conflict',
      `A router is already running on port ${running.port} (pid ${running.pid}). \`sonata restart\` replaces it.`,
    );

  // The port opens first, and the rest loads while the first request is on its way.
  let loading: Promise<Router> | undefined;
  const router = (): Promise<Router> =>
    (loading ??= ports(...ROUTER_PORTS).then((loaded) => ({ ...loaded, memory: new RouterMemory() })));
  const server = new RouterServer({ router, identity, log });
  // A router on another port is stopped only once this one is sure of its own.
  const stopped = running?.port === port ? await routerProcess.stop(running) : undefined;
  if (stopped?._tag === 'Left') return stopped;
  try {
    await once(server.http.listen({ port, host: '127.0.0.1', backlog: 4096 }), 'listening');
  } catch (error) {
    return explainListenError(error, port, configFiles.machinePath);
  }
  // A request lives as long as its reply, so it outlives any young generation. Growing that one only adds 50 MB.
  setFlagsFromString('--semi-space-growth-factor=1');
  const closed = once(server.http, 'close');
  drainOnSignals(server, log);
  if (running && running.port !== port) await routerProcess.stop(running);

  const loaded = await router();
  for (const stored of [await routerProcess.announce(identity), await loaded.credentials.routerToken()])
    if (stored._tag === 'Left') log(stored.left.message);
  log(`sonata ${identity.version} is serving on ${routerUrl(port)} (pid ${identity.pid}).`);
  const stopRefreshing = keepCatalogFresh(loaded);
  // Opening the ledger now settles what a crash left, and spares the first request the wait.
  const ledger = await loaded.store.balances([]);
  if (ledger._tag === 'Left') log(ledger.left.message);

  await closed;
  stopRefreshing();
  await server.settled();
  return right(identity);
}
