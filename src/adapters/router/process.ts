import { join } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import { parseJson } from '../../domain/json.js';
import { routerUrl, TOKEN_HEADER } from '../../domain/client/client-env.js';
import { fail, messageOf } from '../../domain/problem.js';
import type { Needs, Result, RouterActivity, RouterProcess, RunningRouter } from '../../ports/index.js';
import { Transport } from '../http/transport.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { isRunning } from '../system/processes.js';
import { ACTIVITY_PATH, Health, HEALTH_PATH, routerRecord, STOP_PATH } from './control.js';

const ANSWER_WITHIN_MS = 5000;

async function ask(
  port: number,
  method: string,
  path: string,
  headers = {},
): Promise<{ status?: number; body: unknown }> {
  const response = await new Transport().send({
    method,
    url: new URL(routerUrl(port) + path),
    headers: { ...headers, connection: 'close' },
    signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
  });
  return { status: response.statusCode, body: parseJson((await response.setEncoding('utf8').toArray()).join('')) };
}

export function createRouterProcess(
  paths: Paths,
  installation: Installation,
  { credentials }: Needs<'credentials'>,
): RouterProcess {
  const record = routerRecord(paths);
  const logPath = join(paths.state, 'logs', 'router.log');

  /** Only the recorded process counts: another user's router on the same port must not be given the token. */
  async function find(): Promise<RunningRouter | undefined> {
    const recorded = record.read();
    if (recorded._tag === 'Left' || !recorded.right) return undefined;
    const { pid, port } = recorded.right;
    if (!isRunning(pid)) return undefined;
    const health = await ask(port, 'GET', HEALTH_PATH).catch(() => undefined);
    return Health.is(health?.body) && health.body.pid === pid ? recorded.right : undefined;
  }

  async function control({ port, pid }: RunningRouter, method: string, path: string): Promise<Result<RouterActivity>> {
    const token = await credentials.routerToken();
    if (token._tag === 'Left') return token;
    try {
      const { status, body } = await ask(port, method, path, { [TOKEN_HEADER]: token.right });
      if (status !== 200) throw new Error(`HTTP ${status ?? 0}`);
      return right(body as RouterActivity);
    } catch (error) {
      return fail('unavailable', `The router does not answer (${messageOf(error)}). To end it, run: kill ${pid}`);
    }
  }

  return {
    logPath,
    version: installation.version,
    find,
    announce: (router) => record.change(() => router),
    start: async (replacing) =>
      (await import('./daemon.js')).startDaemon({ bin: installation.bin, home: paths.home, logPath, find, replacing }),
    stop: (router) => control(router, 'POST', STOP_PATH),
    activity: (router) => control(router, 'GET', ACTIVITY_PATH),
  };
}
