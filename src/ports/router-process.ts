import type { FailureKind, QuotaWindow } from './gateways.js';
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

/** A request that no candidate answered. */
export interface RefusedRequest {
  readonly at: number;
  readonly session?: string;
  readonly alias: string;
  readonly status: number;
  readonly message: string;
}

/** A plan's allowance, as its provider last reported it. */
export interface PlanQuota {
  readonly gateway: string;
  readonly at: number;
  readonly windows: readonly QuotaWindow[];
}

export interface RouterActivity {
  readonly inFlight: number;
  readonly cooling: readonly Cooling[];
  readonly quotas: readonly PlanQuota[];
  /** The latest few, oldest first. */
  readonly refused: readonly RefusedRequest[];
}

/** The machine's one router, as other processes see it. */
export interface RouterProcess {
  readonly logPath: string;
  /** That of the router which `start` would start. */
  readonly version: string;
  find(): Promise<RunningRouter | undefined>;
  /** Records the router that `find` should find, or with null that the user has stopped it. */
  announce(router: RunningRouter | null): Promise<Result<void>>;
  /** Starts a router in the background and waits until one serves. With `replacing`, it takes over from that one. */
  start(replacing?: RunningRouter): Promise<Result<RunningRouter>>;
  /** The router gives up its port at once, and exits when the requests in flight have finished. */
  stop(router: RunningRouter): Promise<Result<RouterActivity>>;
  activity(router: RunningRouter): Promise<Result<RouterActivity>>;
}
