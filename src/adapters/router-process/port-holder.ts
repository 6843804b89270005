// What the operating system says of the process on the router's port, for when that cannot prove itself.
import { once } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { machinePaths, type Paths } from '../system/paths.js';
import { errorCode } from '../system/read-file.js';
import { invocationOf, listenerOn, type Listener } from './listener.js';

const ROUTER_COMMAND = /[ /]sonata(\.js)? serve( --\S+)*$/;
const CONNECT_WITHIN_MS = 1000;
const RELEASE_WITHIN_MS = 2000;
const POLL_MS = 50;

const isOwnUser = ({ uid }: Listener): boolean => uid === process.getuid?.();

const real = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);

function isOwnRouter(listener: Listener, { state }: Paths): boolean {
  if (listener.pid === undefined || !isOwnUser(listener)) return false;
  const { commandLine, env } = invocationOf(listener.pid);
  if (!ROUTER_COMMAND.test(commandLine)) return false;
  return real(machinePaths(env.HOME ?? userInfo().homedir, env).state) === real(state);
}

/** The pid of what listens on `port`, if this user runs it as `sonata serve` with this state folder. */
export function ownRouterOn(port: number, paths: Paths): number | undefined {
  const listener = listenerOn(port);
  return listener && isOwnRouter(listener, paths) ? listener.pid : undefined;
}

function describe(listener: Listener): string {
  const { uid, pid, program = '' } = listener;
  const isRouter = pid !== undefined && ROUTER_COMMAND.test(invocationOf(pid).commandLine);
  const details = [
    ...(pid === undefined ? [] : [program, `pid ${pid}`]),
    ...(isOwnUser(listener) ? [] : [`uid ${uid}`]),
  ];
  const own = isRouter ? 'a sonata router with another state folder' : 'another program';
  const what = isOwnUser(listener) ? own : `another user's ${isRouter ? 'sonata router' : 'program'}`;
  return details.length > 0 ? `${what} (${details.join(', ')})` : what;
}

async function isOpen(port: number): Promise<boolean> {
  const socket = connect({ port, host: '127.0.0.1', signal: AbortSignal.timeout(CONNECT_WITHIN_MS) });
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return errorCode(error) !== 'ECONNREFUSED';
  } finally {
    socket.destroy();
  }
}

/** Names what holds `port`, unless that is this user's router or nothing. */
export async function strangerOn(port: number, paths: Paths): Promise<string | undefined> {
  if (!(await isOpen(port))) return undefined;
  const listener = listenerOn(port);
  // A listener that is nowhere to be seen may just have left.
  if ((listener && isOwnRouter(listener, paths)) || !(await isOpen(port))) return undefined;
  return listener ? describe(listener) : 'another program';
}

/**
 * Makes the router with this pid give up `port`: by a signal that lets it finish its requests, and failing that by force.
 * It is checked anew before each signal. Gives whether it was there to be ended.
 */
export async function endRouter(pid: number, port: number, paths: Paths): Promise<boolean> {
  if (ownRouterOn(port, paths) !== pid) return false;
  // A suspended process heeds SIGTERM only once it goes on.
  for (const signals of [['SIGTERM', 'SIGCONT'], ['SIGKILL']]) {
    try {
      for (const signal of signals) process.kill(pid, signal);
    } catch (error) {
      if (errorCode(error) !== 'ESRCH') throw error;
    }
    for (const deadline = performance.now() + RELEASE_WITHIN_MS; performance.now() < deadline;) {
      await sleep(POLL_MS);
      if (ownRouterOn(port, paths) !== pid) return true;
    }
  }
  return false;
}
