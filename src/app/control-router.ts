import { map, right } from 'fp-ts/lib/Either.js';
import { isOlder } from '../domain/version.js';
import type { Needs, Result, RunningRouter } from '../ports/index.js';

type Ports = Needs<'routerProcess'>;

export interface Started extends RunningRouter {
  readonly log: string;
  readonly wasRunning: boolean;
}

const started = ({ routerProcess }: Ports, wasRunning: boolean): ((router: Result<RunningRouter>) => Result<Started>) =>
  map((router) => ({ ...router, log: routerProcess.logPath, wasRunning }));

/** Starts a router in the background, unless one is running. One that an upgrade has left behind is replaced. */
export async function startRouter(ports: Ports): Promise<Result<Started>> {
  const running = await ports.routerProcess.find();
  const isCurrent = running !== undefined && !isOlder(running.version, ports.routerProcess.version);
  return started(ports, isCurrent)(isCurrent ? right(running) : await ports.routerProcess.start(running));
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
  // Open sessions restart a router that died, and must see that this one did not.
  return map(() => ({ wasRunning: true, pid: running.pid, inFlight: activity.right.inFlight }))(
    await routerProcess.announce(null),
  );
}
