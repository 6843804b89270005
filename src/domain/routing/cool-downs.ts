import type { CallFailure, Cooling, FailureKind } from '../../ports/index.js';
import { markOf } from '../config/extras.js';
import { RecentMap } from './recent-map.js';
import type { Route } from './routes.js';

export const COOL_DOWN_MS = 60_000;

/** A route with one of its keys. */
export interface KeyedRoute {
  readonly route: Route;
  readonly key: string | undefined;
}

export interface CoolDown extends Cooling {
  /** The gateway itself said how long to wait. */
  readonly isHinted: boolean;
}

type Reach = 'model' | 'model-with-key' | 'plan' | 'key';
const REACHES: readonly Reach[] = ['model', 'model-with-key', 'plan', 'key'];

/** What a failure puts in a cool-down. Nothing, when the request caused it. */
export function reachOf(kind: FailureKind, { target, terms }: Route): Reach | undefined {
  switch (kind) {
    case 'bad-request':
    case 'overflow':
      return undefined;
    case 'bad-key':
    case 'no-credit':
      return 'key';
    case 'rate-limit':
      return 'model-with-key';
    case 'quota':
      return terms.own.plan ? 'plan' : 'model-with-key';
    case 'not-found':
      // Which models a subscription has depends on the account.
      return target.auth ? 'model-with-key' : 'model';
    default:
      return 'model';
  }
}

// The key or a login's stamp is part of the address, so a new one is tried at once. A plan stays the same plan.
function addressOf({ route, key = '' }: KeyedRoute, reach: Reach): string {
  const { baseUrl, extras } = route.target;
  // A header or a query may be a part of the credential, and a body is one model's.
  if (reach === 'key') return `${baseUrl}${markOf({ ...extras, body: undefined })}\n${route.login?.stamp ?? key}`;
  if (reach === 'plan') return `plan ${baseUrl}\n${key}`;
  return reach === 'model' ? route.identity : `${route.identity}\n${key}`;
}

function nameOf({ route, key }: KeyedRoute, reach: Reach): string {
  const name = reach === 'key' || reach === 'plan' ? `gateway ${route.gateway}` : route.candidate.key;
  return reach !== 'model' && route.keys.length > 1 ? `${name}, key ${route.keys.indexOf(key) + 1}` : name;
}

/** Who is being left alone after a failure, and until when. Shared by every project that uses an endpoint. */
export class CoolDowns {
  readonly #coolDowns = new RecentMap<string, CoolDown>(1000);

  /** Gives the cool-down that the failure earned, if any. */
  recordFailure(keyed: KeyedRoute, failure: CallFailure, now: number): CoolDown | undefined {
    const { kind, message, waitMs, isGuess, namesModel } = failure;
    const widest = reachOf(kind, keyed.route);
    if (!widest) return undefined;
    // A refusal that may be this model's alone must not cool the gateway's others.
    const reach = widest !== 'model' && (isGuess ?? namesModel) ? 'model-with-key' : widest;
    const until = now + (waitMs ?? COOL_DOWN_MS);
    const coolDown = { name: nameOf(keyed, reach), until, kind, message, isHinted: waitMs !== undefined };
    const address = addressOf(keyed, reach);
    const standing = this.#coolDowns.get(address);
    // Calls that were in flight together fail together, and a bare failure must not cut a stated wait short.
    if (!standing?.isHinted || standing.until < until) this.#coolDowns.set(address, coolDown);
    return coolDown;
  }

  /** A stated wait stands: the call that succeeded may have begun before it. */
  recordSuccess(keyed: KeyedRoute): void {
    if (this.#coolDowns.size === 0) return;
    for (const address of REACHES.map((reach) => addressOf(keyed, reach)))
      if (!this.#coolDowns.get(address)?.isHinted) this.#coolDowns.delete(address);
  }

  /** The cool-down that holds a keyed route back: a stated wait before a guessed one, then the longest. */
  of(keyed: KeyedRoute, now: number): CoolDown | undefined {
    if (this.#coolDowns.size === 0) return undefined;
    return REACHES.flatMap((reach) => this.#coolDowns.get(addressOf(keyed, reach)) ?? [])
      .filter(({ until }) => until > now)
      .sort((a, b) => Number(b.isHinted) - Number(a.isHinted) || b.until - a.until)[0];
  }

  all(now: number): Cooling[] {
    return [...this.#coolDowns.values()]
      .filter(({ until }) => until > now)
      .map(({ name, until, kind, message }) => ({ name, until, kind, message }));
  }
}
