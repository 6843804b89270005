import type { Either } from 'fp-ts/lib/Either.js';
import type { CredentialSource, DialectName, GatewayAuth, Level } from './config.js';
import type { CallFailure } from './gateways.js';
import type { Result } from './problem.js';
import type { Listing } from './setup.js';

export type LoginAuth = Extract<GatewayAuth, `${string}-oauth`>;

/** Where a login is kept. */
export interface LoginPlace {
  readonly auth: LoginAuth;
  readonly source: CredentialSource;
  /** Sonata keeps its own logins by gateway name. */
  readonly gateway: string;
}

/** A login that exists, and may or may not still work. It holds no secret. */
export interface Login extends LoginPlace {
  /** The same for one account, however often its tokens change. */
  readonly id: string;
  /** Changes whenever its tokens do. */
  readonly stamp: string;
  readonly email?: string;
}

/** What one call with a login needs. */
export interface LoginAccess {
  readonly token: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The rest is present where the provider decides it, by account or by model. */
  readonly baseUrl?: string;
  readonly dialect?: DialectName;
  readonly outputLimit?: number;
  readonly levels?: readonly Level[];
}

/** With `bad-key` the user must act, and the message says how. Any other kind may pass. */
export type LoginFailure = Pick<CallFailure, 'kind' | 'message'>;

export interface DeviceCode {
  readonly url: string;
  readonly code: string;
}

/** Reads follow edits, and cost one `stat`. */
export interface Logins {
  find(place: LoginPlace): Result<Login | undefined>;
  /** The API key that opencode holds under this provider id. */
  opencodeKey(provider: string): Result<string | undefined>;
  /** The logins that sonata itself keeps. */
  own(): Result<Login[]>;
  /**
   * Renews the token if it has expired or is the `refused` one, once for all callers and processes. It cannot be
   * cancelled, since a renewal that is left half way loses the login.
   */
  access(place: LoginPlace, modelId: string, refused?: string): Promise<Either<LoginFailure, LoginAccess>>;
  /** Asks the provider for the account's models, which also checks the login and costs nothing. */
  models(place: LoginPlace): Promise<Listing>;
  /** Shows a code, waits for the user to enter it, and keeps the login as sonata's own. */
  logIn(auth: LoginAuth, gateway: string, show: (code: DeviceCode) => void): Promise<Result<void>>;
  /** Forgets sonata's own logins of this gateway. */
  remove(gateway: string): Promise<Result<void>>;
}
