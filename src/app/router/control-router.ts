import { map, right } from 'fp-ts/lib/Either.js';
import type { Needs, Result, RunningRouter } from '../../ports/index.js';
import { portTaken, type RouterProblem } from './router-problem.js';

type Ports = Needs<'routerProcess'>;

export interface Started extends RunningRouter {
  readonly log: string;
  readonly wasRunning: boolean;
}

const started = ({ routerProcess }: Ports, wasRunning: boolean): ((router: Result<RunningRouter>) => Result<Started>) =>
  map((router) => ({ ...router, log: routerProcess.logPath, wasRunning }));

/** Starts a router in the background, unless a sound one is running; with `port`, unless one is running there. */
export async function startRouter(ports: Ports, port?: number): Promise<Result<Started>> {
  const running = await ports.routerProcess.find();
  const serves = running && (port ?? running.port) === running.port && (running.fault ?? 'no-token') === 'no-token';
  return started(ports, serves === true)(serves ? right(running) : await ports.routerProcess.start(running));
}

export interface Found {
  readonly router?: RunningRouter;
  /** The one in the machine config. */
  readonly port: number;
  /** Something other than this user's router holds that port. */
  readonly taken?: RouterProblem;
}

export async function findRouter({ configFiles, routerProcess }: Ports & Needs<'configFiles'>): Promise<Found> {
  const [router, { port }] = [await routerProcess.find(), await configFiles.routerSettings()];
  const stranger = router?.port === port ? undefined : await routerProcess.strangerOn(port);
  return { router, port, taken: stranger ? portTaken(port, stranger, configFiles.machinePath) : undefined };
}

/** The new router takes the port, and the old one finishes its requests. */
export async function restartRouter(ports: Ports): Promise<Result<Started>> {
  const running = await ports.routerProcess.find();
  return started(ports, running !== undefined)(await ports.routerProcess.start(running));
}

export interface Stopped {
  readonly wasRunning: boolean;
  readonly pid?: number;
  /** Requests that the router finishes before it exits. */
  readonly inFlight: number;
}

export async function stopRouter({ routerProcess }: Ports): Promise<Result<Stopped>> {
  const running = await routerProcess.find();
  if (!running) return right({ wasRunning: false, inFlight: 0 });
  const activity = await routerProcess.stop(running);
  if (activity._tag === 'Left') return activity;
  // Open sessions restart a router that died, and must see that this one did not. On a full disk they cannot.
  await routerProcess.announce(null);
  return right({ wasRunning: true, pid: running.pid, inFlight: activity.right.inFlight });
}
