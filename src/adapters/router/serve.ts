import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { right } from 'fp-ts/lib/Either.js';
import { fail, messageOf } from '../../domain/problem.js';
import type { Result, RunningRouter } from '../../ports/index.js';
import { thisInstallation } from '../system/installation.js';
import { errorCode } from '../system/read-file.js';
import type { StartOptions } from './start.js';

export interface ServeOptions extends Omit<StartOptions, 'identity'> {
  /** Take the port over from a router that is running. */
  readonly replace: boolean;
}

function explainListenError(error: unknown, port: number, configPath: string): Result<never> {
  const cause = errorCode(error) === 'EADDRINUSE' ? 'another program is using it' : messageOf(error);
  return fail(
    'conflict',
    `Cannot listen on port ${port}: ${cause}. Choose another with [native.ports] router in ${configPath}.`,
  );
}

/** Longer than clients keep an idle connection, so that none is closed just as it is used. */
const IDLE_CONNECTION_MS = 125_000;

/** Closing gives up the port at once, and the server emits `close` when the requests in flight have finished. */
function closeOnSignals(http: Server, log: ServeOptions['log']): void {
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => {
      if (!http.listening) return http.closeAllConnections();
      log('Stopping when the requests in flight have finished. Interrupt again to drop them.');
      http.close();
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

  const http = createServer({ noDelay: true, keepAliveTimeout: IDLE_CONNECTION_MS });
  // A router on another port is stopped only once this one is sure of its own.
  const stopped = running?.port === port ? await routerProcess.stop(running) : undefined;
  if (stopped?._tag === 'Left') return stopped;
  try {
    await once(http.listen({ port, host: '127.0.0.1', backlog: 4096 }), 'listening');
  } catch (error) {
    return explainListenError(error, port, configFiles.machinePath);
  }
  closeOnSignals(http, log);
  const closed = once(http, 'close');

  // The port opens first, and the rest loads while the first request is on its way.
  const loading = import('./start.js').then(({ startServing }) => startServing(http, { ports, identity, log }));
  http.on('request', (request, response) => {
    loading.then(
      ({ server }) => server.accept(request, response),
      () => response.destroy(),
    );
  });
  const serving = await loading.catch((error: unknown) => {
    http.close();
    throw error;
  });
  if (running && running.port !== port) await routerProcess.stop(running);
  await serving.announce();

  await closed;
  await serving.finish();
  return right(identity);
}
