import type { FailureKind } from './gateways.js';
import type { Result } from './problem.js';

export interface RunningRouter {
  readonly pid: number;
  readonly port: number;
  readonly version: string;
  readonly startedAt: number;
}

/** A model or a key that the router leaves alone for now. */
export interface Cooling {
  readonly name: string;
  readonly until: number;
  readonly kind: FailureKind;
  readonly message: string;
}

export interface RouterActivity {
  readonly inFlight: number;
  readonly cooling: readonly Cooling[];
}

/** The machine's one router, as other processes see it. */
export interface RouterProcess {
  readonly logPath: string;
  find(): Promise<RunningRouter | undefined>;
  /** Starts a router in the background and waits until it serves. It takes over from a running one. */
  start(): Promise<Result<RunningRouter>>;
  /** The router gives up its port at once, and exits when the requests in flight have finished. */
  stop(router: RunningRouter): Promise<Result<RouterActivity>>;
  activity(router: RunningRouter): Promise<Result<RouterActivity>>;
}
