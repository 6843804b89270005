import type { CallFailure, Cooling, FailureKind } from '../../ports/index.js';
import { RecentMap } from './recent-map.js';
import type { Route } from './routes.js';

export const COOL_DOWN_MS = 60_000;

/** A route with one of its keys. */
export interface Lane {
  readonly route: Route;
  readonly key: string | undefined;
}

export interface Rest extends Cooling {
  /** The gateway itself said how long to wait. */
  readonly isHinted: boolean;
}

type Reach = 'model' | 'model-with-key' | 'plan' | 'key';
const REACHES: readonly Reach[] = ['model', 'model-with-key', 'plan', 'key'];

/** What a failure says is unwell. Nothing, when the request was at fault. */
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
function addressOf({ route, key = '' }: Lane, reach: Reach): string {
  if (reach === 'key') return `${route.target.baseUrl}\n${route.login?.stamp ?? key}`;
  if (reach === 'plan') return `plan ${route.target.baseUrl}\n${key}`;
  return reach === 'model' ? route.identity : `${route.identity}\n${key}`;
}

function nameOf({ route, key }: Lane, reach: Reach): string {
  const name = reach === 'key' || reach === 'plan' ? `gateway ${route.gateway}` : route.candidate.key;
  return reach !== 'model' && route.keys.length > 1 ? `${name}, key ${route.keys.indexOf(key) + 1}` : name;
}

/** Who is being left alone after a failure, and until when. Shared by every project that uses an endpoint. */
export class Rests {
  readonly #rests = new RecentMap<string, Rest>(1000);

  /** Gives the rest that the failure earned, if any. */
  recordFailure(lane: Lane, { kind, message, waitMs }: CallFailure, now: number): Rest | undefined {
    const reach = reachOf(kind, lane.route);
    if (!reach) return undefined;
    const until = now + (waitMs ?? COOL_DOWN_MS);
    const rest = { name: nameOf(lane, reach), until, kind, message, isHinted: waitMs !== undefined };
    const address = addressOf(lane, reach);
    const standing = this.#rests.get(address);
    // Calls that were in flight together fail together, and a bare failure must not cut a stated wait short.
    if (!standing?.isHinted || standing.until < until) this.#rests.set(address, rest);
    return rest;
  }

  /** A stated wait stands: the call that succeeded may have begun before it. */
  recordSuccess(lane: Lane): void {
    if (this.#rests.size === 0) return;
    for (const address of REACHES.map((reach) => addressOf(lane, reach)))
      if (!this.#rests.get(address)?.isHinted) this.#rests.delete(address);
  }

  /** The rest that holds a lane back: a stated wait before a guessed one, then the longest. */
  of(lane: Lane, now: number): Rest | undefined {
    if (this.#rests.size === 0) return undefined;
    return REACHES.flatMap((reach) => this.#rests.get(addressOf(lane, reach)) ?? [])
      .filter(({ until }) => until > now)
      .sort((a, b) => Number(b.isHinted) - Number(a.isHinted) || b.until - a.until)[0];
  }

  all(now: number): Cooling[] {
    return [...this.#rests.values()]
      .filter(({ until }) => until > now)
      .map(({ name, until, kind, message }) => ({ name, until, kind, message }));
  }
}
