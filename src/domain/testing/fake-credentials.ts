import { left, right } from 'fp-ts/lib/Either.js';
import type { Credentials, KeysByName, Problem, Result, TrustGrants } from '../../ports/index.js';

const ok = <A>(value: A): Promise<Result<A>> => Promise.resolve(right(value));

export class FakeCredentials implements Credentials {
  stored: KeysByName = new Map();
  grants: TrustGrants = { origins: new Map(), projects: [] };
  readonly environment = new Map<string, string>();
  /** What the coming runs of any key command give, in order. */
  readonly printed: Result<string>[] = [];
  #lastPrinted?: string;

  routerToken(): Promise<Result<string>> {
    return ok('fake-token');
  }

  keys(): Promise<Result<KeysByName>> {
    return ok(this.stored);
  }

  changeKeys(change: (keys: KeysByName) => KeysByName): Promise<Result<void>> {
    this.stored = change(this.stored);
    return ok(undefined);
  }

  keyFromEnvironment(variable: string): string | undefined {
    return this.environment.get(variable);
  }

  keyFromCommand(_command: readonly string[], refused?: string): Promise<Result<string>> {
    if (this.#lastPrinted !== undefined && this.#lastPrinted !== refused) return ok(this.#lastPrinted);
    const key =
      this.printed.shift() ?? left<Problem>({ kind: 'bad-config', message: 'api_key_command printed nothing' });
    this.#lastPrinted = key._tag === 'Right' ? key.right : undefined;
    return Promise.resolve(key);
  }

  trust(): Promise<Result<TrustGrants>> {
    return ok(this.grants);
  }

  changeTrust(change: (grants: TrustGrants) => TrustGrants): Promise<Result<void>> {
    this.grants = change(this.grants);
    return ok(undefined);
  }
}
