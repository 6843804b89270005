import { right } from 'fp-ts/lib/Either.js';
import type { DeviceCode, Listing, Login, LoginAuth, LoginPlace, Logins, Result } from '../../ports/index.js';

const isAt = (place: LoginPlace, { auth, source, gateway }: Login): boolean =>
  auth === place.auth && source === place.source && (source !== 'sonata' || gateway === place.gateway);

/** Logins that always work, and a user who enters every code at once. */
export class FakeLogins implements Logins {
  held: Login[] = [];
  readonly opencodeKeys = new Map<string, string>();
  listing: Listing = { outcome: 'listed', models: [], provesKey: true };

  hold(place: LoginPlace): void {
    this.held.push({ ...place, id: `account-${this.held.length}`, stamp: 'first' });
  }

  find(place: LoginPlace): Result<Login | undefined> {
    const login = this.held.find((each) => isAt(place, each));
    return right(login && { ...login, gateway: place.gateway });
  }

  opencodeKey(provider: string): Result<string | undefined> {
    return right(this.opencodeKeys.get(provider));
  }

  own(): Result<Login[]> {
    return right(this.held.filter(({ source }) => source === 'sonata'));
  }

  access({ source }: LoginPlace): ReturnType<Logins['access']> {
    return Promise.resolve(right({ token: `token-of-${source}`, headers: {} }));
  }

  models(): Promise<Listing> {
    return Promise.resolve(this.listing);
  }

  logIn(auth: LoginAuth, gateway: string, show: (code: DeviceCode) => void): Promise<Result<void>> {
    show({ url: 'https://login.example/device', code: 'ABCD-1234' });
    this.hold({ auth, gateway, source: 'sonata' });
    return Promise.resolve(right(undefined));
  }

  remove(gateway: string): Promise<Result<void>> {
    this.held = this.held.filter((login) => login.source !== 'sonata' || login.gateway !== gateway);
    return Promise.resolve(right(undefined));
  }
}
