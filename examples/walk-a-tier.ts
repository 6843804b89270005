// Follows a tier through a failure and its cool-down, on a clock that moves only when told to.
import { COOL_DOWN_MS, decodeConfig, Rests, routeOf, TierWalk, type Surroundings } from '@sonata/domain';
import { FakeClock, FakeLogins } from '@sonata/domain/testing';

const decoded = decodeConfig(
  {
    native: { gateways: { local: { base_url: 'http://localhost:8000/v1' } } },
    models: { fast: { gateway: 'local', id: 'fast-1' }, steady: { gateway: 'local', id: 'steady-1' } },
  },
  'machine',
);
if (decoded._tag === 'Left') throw new Error(decoded.left[0]?.message);

const around: Surroundings = {
  source: { path: 'sonata.toml', scope: 'machine', config: decoded.right },
  machine: undefined,
  catalog: undefined,
  keys: new Map(),
  logins: new FakeLogins(),
  grants: { origins: new Map(), projects: [] },
  keyFromEnvironment: () => undefined,
};
const routes = ['fast', 'steady'].map((key) => routeOf({ key }, around));
const [clock, coolDowns] = [new FakeClock(), new Rests()];
const newRequest = (): TierWalk =>
  new TierWalk(routes, { tokens: 1000, hasImages: false, mayFillWindow: false }, coolDowns);

const walk = newRequest();
const leader = walk.next(clock.now());
if (leader) walk.failed(leader, { kind: 'server-error', message: 'HTTP 500' }, clock.now());
console.log(`${leader?.route.name} fails, so ${walk.next(clock.now())?.route.name} answers`);
console.log(`the next request starts with ${newRequest().next(clock.now())?.route.name}`);
await clock.advance(COOL_DOWN_MS);
console.log(`a minute later it starts with ${newRequest().next(clock.now())?.route.name}`);
