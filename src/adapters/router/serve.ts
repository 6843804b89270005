import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Server } from 'node:http';
import { right } from 'fp-ts/lib/Either.js';
import { problemOf, inFull, portTaken } from '../../app/router/router-problem.js';
import type { Result, RunningRouter } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { thisInstallation } from '../system/installation.js';
import { answerHealthCheck, isHealthCheck } from './health.js';
import type { StartOptions } from './start.js';
import { createServerWithWebSockets } from './websocket.js';

export interface ServeOptions extends Omit<StartOptions, 'identity'> {
  /** Take the port over from a router that is running. */
  readonly replace: boolean;
}

function alreadyRunning(router: RunningRouter): Result<never> {
  const problem = problemOf(router);
  const sound = `A router is already running on port ${router.port} (pid ${router.pid}). \`sonata restart\` replaces it.`;
  return fail('conflict', problem ? inFull(problem) : sound);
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
  // A terminal that closes may hang up twice, once itself and once through its shell.
  process.on('SIGHUP', () => http.listening && http.close());
  // Node aborts as it exits if it cannot reset a terminal that has closed, and passes over a closed descriptor.
  process.once('SIGHUP', () => process.once('exit', () => [0, 1, 2].forEach((fd) => closeSync(fd))));
}

/** Runs the router until it is stopped. */
export async function serve({ ports, replace, loadPage, log }: ServeOptions): Promise<Result<RunningRouter>> {
  // A limit on the size of files is then a failed write, like a full disk.
  process.on('SIGXFSZ', () => undefined);
  const { configFiles, credentials, routerProcess } = await ports('configFiles', 'credentials', 'routerProcess');
  const { port } = await configFiles.routerSettings();
  const identity = { pid: process.pid, port, version: thisInstallation().version, startedAt: Date.now() };

  const running = await routerProcess.find();
  if (running && !replace) return alreadyRunning(running);

  const http = createServerWithWebSockets({ noDelay: true, keepAliveTimeout: IDLE_CONNECTION_MS });
  // A router on another port is stopped only once this one is sure of its own.
  const stopped = running?.port === port ? await routerProcess.stop(running) : undefined;
  if (stopped?._tag === 'Left') return stopped;
  try {
    await once(http.listen({ port, host: '127.0.0.1', backlog: 4096 }), 'listening');
  } catch (error) {
    const stranger = await routerProcess.strangerOn(port);
    if (stranger) return fail('conflict', inFull(portTaken(port, stranger, configFiles.machinePath)));
    const fix = `Choose another with [native.ports] router in ${configFiles.machinePath}.`;
    return fail('conflict', `Cannot listen on port ${port}: ${messageOf(error)}. ${fix}`);
  }
  closeOnSignals(http, log);
  const closed = once(http, 'close');

  // The port opens first, and the rest loads while the first request is on its way.
  const loading = import('./start.js').then(({ startServing }) =>
    startServing(http, { ports, identity, loadPage, log }),
  );
  const recorded = (async () => {
    if (running && running.port !== port) await routerProcess.stop(running);
    const [record, token] = [await routerProcess.announce(identity), await credentials.routerToken()];
    for (const stored of [record, token]) if (stored._tag === 'Left') log(stored.left.message);
    return record._tag === 'Right' ? record.right : undefined;
  })();
  const health = { http, identity, credentials, recorded };
  http.on('request', (request, response) => {
    if (isHealthCheck(request))
      return void answerHealthCheck(health, request, response).catch(() => response.destroy());
    loading.then(
      ({ server }) => server.accept(request, response),
      () => response.destroy(),
    );
  });
  const [serving] = await Promise.all([loading, recorded]).catch((error: unknown) => {
    http.close();
    throw error;
  });
  await serving.announce();

  await closed;
  await serving.finish();
  return right(identity);
}
