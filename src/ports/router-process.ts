import type { FailureKind, QuotaWindow } from './gateways.js';
import type { Result } from './problem.js';

/** `no-token` still passes Claude's traffic, and a new router would do no better. The others call for a new one. */
export type RouterProblemKind = 'frozen' | 'state-gone' | 'outdated' | 'no-token';

export interface RunningRouter {
  readonly pid: number;
  readonly port: number;
  readonly version: string;
  readonly startedAt: number;
  readonly fault?: RouterProblemKind;
}

/** A model or a key that the router leaves alone for now. */
export interface Cooling {
  /** For people to read. */
  readonly name: string;
  readonly gateway: string;
  /** As the gateway knows it. Absent when all the gateway's models are held back. */
  readonly modelId?: string;
  /** Which of the gateway's several keys, from 1. Absent when it holds for every key. */
  readonly key?: { readonly number: number; readonly of: number };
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
  /** Why the latest failed calls failed, by the attempt's id. */
  readonly reasons: Readonly<Record<string, string>>;
}

/** This user's one router, as other processes see it. */
export interface RouterProcess {
  readonly logPath: string;
  /** A router that has proved itself, or that the operating system shows to be this user's. */
  find(): Promise<RunningRouter | undefined>;
  /** Names what holds `port`, unless that is this user's router or nothing. For a port on which `find` found none. */
  strangerOn(port: number): Promise<string | undefined>;
  /** Whether a router has run for this user, or hooks that start one were ever installed. */
  wasUsed(): boolean;
  /** A port that nothing holds, and that another user is unlikely to be given. */
  freePort(): Promise<number>;
  /** Records the router that `find` should find, or with null that the user has stopped it. Gives the record's path. */
  announce(router: RunningRouter | null): Promise<Result<string>>;
  /** Starts a router in the background and waits until one serves. With `replacing`, it takes over from that one. */
  start(replacing?: RunningRouter): Promise<Result<RunningRouter>>;
  /** The router gives up its port at once, and exits when the requests in flight have finished. */
  stop(router: RunningRouter): Promise<Result<Pick<RouterActivity, 'inFlight'>>>;
  activity(router: RunningRouter): Promise<Result<RouterActivity>>;
}
