import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import { routerUrl, TOKEN_HEADER } from '../../app/client/client-env.js';
import { inFull, portTaken } from '../../app/router/router-problem.js';
import type { Needs, Result, RouterActivity, RouterProcess, RunningRouter } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { Transport } from '../http/transport.js';
import type { Installation } from '../system/installation.js';
import { parseJson } from '../system/outside-data.js';
import { routerRecordPath, type Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { ACTIVITY_PATH, STOP_PATH } from './control.js';
import { routerOn } from './find.js';
import { endRouter, strangerOn } from './port-holder.js';
import { recordedRouter } from './record.js';

const ANSWER_WITHIN_MS = 5000;
/** Above the ports that developers' servers favour, and below those that the system hands out. */
const OWN_PORTS = { first: 20_000, count: 12_000 };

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
  { configFiles, credentials }: Needs<'configFiles' | 'credentials'>,
): RouterProcess {
  const recordPath = routerRecordPath(paths);
  const logPath = join(paths.state, 'logs', 'router.log');
  const findOn = (port: number): Promise<RunningRouter | undefined> => routerOn(port, paths, installation.version);

  /** By its record, a router is found even after the config's port has changed. */
  async function find(): Promise<RunningRouter | undefined> {
    const [recorded, { port }] = [recordedRouter(paths), await configFiles.routerSettings()];
    return (recorded && recorded.port !== port ? await findOn(recorded.port) : undefined) ?? findOn(port);
  }

  async function control({ port, pid }: RunningRouter, method: string, path: string): Promise<Result<RouterActivity>> {
    const token = await credentials.routerToken();
    if (token._tag === 'Left') return token;
    try {
      const { status, body } = await ask(port, method, path, { [TOKEN_HEADER]: token.right });
      if (status !== 200) throw new Error(`HTTP ${status ?? 0}`);
      return right(body as RouterActivity);
    } catch (error) {
      return fail(
        'unavailable',
        `The router does not answer (${messageOf(error)}). Run \`sonata restart\`, or end it with: kill ${pid}`,
      );
    }
  }

  async function stop(router: RunningRouter): ReturnType<RouterProcess['stop']> {
    const asked = router.fault === 'frozen' ? undefined : await control(router, 'POST', STOP_PATH);
    if (asked?._tag === 'Right') return asked;
    const isGone = (await endRouter(router.pid, router.port, paths)) || (await findOn(router.port))?.pid !== router.pid;
    return isGone
      ? right({ inFlight: 0 })
      : (asked ?? fail('unavailable', `The router (pid ${router.pid}) will not end.`));
  }

  async function start(replacing?: RunningRouter): Promise<Result<RunningRouter>> {
    const { port } = await configFiles.routerSettings();
    const stranger = replacing?.port === port ? undefined : await strangerOn(port, paths);
    if (stranger) return fail('conflict', inFull(portTaken(port, stranger, configFiles.machinePath)));
    // The new router would otherwise wait for it all over again.
    const stopped = replacing?.fault === 'frozen' ? await stop(replacing) : undefined;
    if (stopped?._tag === 'Left') return stopped;
    const { startDaemon } = await import('./daemon.js');
    const daemon = { bin: installation.bin, home: paths.home, logPath, find: () => findOn(port) };
    return startDaemon({ ...daemon, replacing: stopped ? undefined : replacing });
  }

  return {
    logPath,
    find,
    strangerOn: (port) => strangerOn(port, paths),
    wasUsed: () => [recordPath, statePath(paths, 'hook')].some(existsSync),
    /** Drawn by the state folder's path, so that two users differ also while one's router is down. */
    async freePort() {
      for (let draw = 0; ; draw += 1) {
        const hash = createHash('sha256').update(`${draw} ${paths.state}`).digest();
        const port = OWN_PORTS.first + (hash.readUInt32BE() % OWN_PORTS.count);
        if (!(await strangerOn(port, paths))) return port;
      }
    },
    async announce(router) {
      try {
        const { writePrivateFile } = await import('../system/write-file.js');
        await writePrivateFile(recordPath, `${JSON.stringify(router, null, 2)}\n`);
        return right(recordPath);
      } catch (error) {
        return fail('bad-file', `Cannot write ${recordPath}: ${messageOf(error)}`);
      }
    },
    start,
    stop,
    activity: (router) => control(router, 'GET', ACTIVITY_PATH),
  };
}
