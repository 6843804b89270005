import type { Result } from './problem.js';

/** What the user has allowed project configs to do. */
export interface TrustGrants {
  /** By gateway name, the origins that it may reach, with its key. */
  readonly origins: ReadonlyMap<string, readonly string[]>;
  /** Paths of project configs whose own prices and billing count against the machine's cap. */
  readonly projects: readonly string[];
}

export type KeysByName = ReadonlyMap<string, readonly string[]>;

/** Reads follow edits. A change holds a lock, so two processes never lose each other's writes. */
export interface Credentials {
  /** The machine's router token, made on first use. */
  routerToken(): Promise<Result<string>>;
  keys(): Promise<Result<KeysByName>>;
  changeKeys(change: (keys: KeysByName) => KeysByName): Promise<Result<void>>;
  keyFromEnvironment(variable: string): string | undefined;
  /**
   * What a command prints. It runs once for all callers, and again only when `refused` is the key that it last gave.
   * No failure holds any of its output. One of kind `busy` may clear by itself. A port that runs no commands omits it.
   */
  keyFromCommand?(command: readonly string[], refused?: string): Promise<Result<string>>;
  trust(): Promise<Result<TrustGrants>>;
  changeTrust(change: (grants: TrustGrants) => TrustGrants): Promise<Result<void>>;
}
