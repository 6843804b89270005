import type { Either } from 'fp-ts/lib/Either.js';
import type { CallFailure, PassedOver } from '../../ports/index.js';
import { replacingCommand } from '../config/keyring.js';
import { isFree, ratesAt } from '../money/pricing.js';
import { reachOf, type KeyedRoute, type CoolDown, type CoolDowns } from './cool-downs.js';
import type { Cause, Route } from './routes.js';
import { capacityOf } from './window.js';

/** What a request needs of the model that answers it. */
export interface Demand {
  readonly tokens: number;
  readonly hasImages: boolean;
  readonly mayFillWindow: boolean;
  /** Something else will serve it if no candidate does, so none that is cooling is tried. */
  readonly canGoElsewhere?: boolean;
  /** Candidates to try last, for this request alone. */
  readonly avoided?: readonly string[];
}

/** The candidate and key that last served a conversation. */
export interface Affinity {
  readonly candidate: string;
  readonly key: string | undefined;
  /** Whether the conversation would rather go back to this candidate, which ranks higher. */
  readonly yieldsTo?: (better: Route, own: Route) => boolean;
}

function overflowOf(route: Route, { tokens, mayFillWindow }: Demand): Cause | undefined {
  const limit = capacityOf(route.contextWindow, mayFillWindow);
  if (tokens <= limit) return undefined;
  const message = `the conversation has about ${tokens} tokens, and it holds ${limit}`;
  return { candidate: route.name, kind: 'overflow', message, overflow: { tokens, limit } };
}

const isTextOnly = (route: Route): boolean => route.isTextOnly;

/** Its reservation has the last word, since an allowance may be used up or a project's price not trusted. */
const mayCostNothing = ({ terms: { own } }: Route, now: number): boolean =>
  own.plan !== undefined || (own.priceList !== undefined && isFree(ratesAt(own.priceList, now, Infinity)));

/** A login's failure names its own remedy. */
function keyAdvice({ login, target, gateway, isBorrowed, keyCommand }: Route): string {
  if (login) return '';
  if (keyCommand) return ` (the key of ${gateway} comes from its api_key_command)`;
  if (target.auth === 'session') return " (this is Claude Code's own credential: run /login there)";
  return ` (to store a key, run: ${replacingCommand(gateway, { isBorrowed })})`;
}

function firstThose<A>(items: readonly A[], isFirst: (item: A) => boolean): A[] {
  return [...items.filter(isFirst), ...items.filter((item) => !isFirst(item))];
}

function byAffinity(routes: Route[], affinity: Affinity | undefined): Route[] {
  const rank = routes.findIndex(({ name }) => name === affinity?.candidate);
  const own = routes[rank];
  if (!own || rank === 0) return routes;
  return firstThose(
    routes,
    (route) => route === own || (routes.indexOf(route) < rank && !!affinity?.yieldsTo?.(route, own)),
  );
}

/** One request's way through a ranked list: who is next, and why each one before did not answer. */
export class TierWalk {
  readonly #names: readonly string[];
  /** By keyed route, or by name for a candidate that has none. */
  readonly #causes = new Map<KeyedRoute | string, Cause>();
  /** The cool-downs that this request's own failures began. */
  readonly #ownCoolDowns = new Set<CoolDown>();
  /** Those that were moved up because a better one found no room under a cap. */
  readonly #movedUp = new Set<KeyedRoute>();
  #skipped: PassedOver[] = [];
  #untried: KeyedRoute[];
  #hasLastResort: boolean;

  constructor(
    ranked: readonly Either<Cause, Route>[],
    demand: Demand,
    readonly coolDowns: CoolDowns,
    affinity?: Affinity,
  ) {
    this.#names = ranked.map((entry) => (entry._tag === 'Left' ? entry.left.candidate : entry.right.name));
    this.#hasLastResort = !demand.canGoElsewhere;
    let routes: Route[] = [];
    for (const entry of ranked) {
      const cause = entry._tag === 'Left' ? entry.left : overflowOf(entry.right, demand);
      if (cause) this.#skip(cause.candidate, cause);
      else if (entry._tag === 'Right') routes.push(entry.right);
    }
    // When none can see, the images become notes: an agent that knows what it missed can still work.
    if (demand.hasImages && !routes.every(isTextOnly)) {
      for (const { name } of routes.filter(isTextOnly))
        this.#skip(name, { candidate: name, kind: 'no-images', message: 'it cannot see images' });
      routes = routes.filter((route) => !isTextOnly(route));
    }
    routes = byAffinity(routes, affinity);
    this.#untried = firstThose(routes, ({ name }) => !demand.avoided?.includes(name)).flatMap((route) =>
      firstThose(route.keys, (key) => key === affinity?.key).map((key) => ({ route, key })),
    );
  }

  /**
   * The best keyed route that is not cooling, nor of a route that is `busy` with this request. When all are cooling,
   * once, the one whose turn it is among those that gave no wait hint.
   */
  next(now: number, busy: readonly Route[] = []): KeyedRoute | undefined {
    let lastResort: { keyed: KeyedRoute; coolDown: CoolDown } | undefined;
    for (const keyed of this.#untried) {
      if (busy.includes(keyed.route)) continue;
      const coolDown = this.coolDowns.of(keyed, now);
      if (!coolDown) return this.#take(keyed);
      // When all are slow, a second call would only be paid for as well.
      const isAsSlow = busy.length > 0 && coolDown.kind === 'stall';
      const mayBeTried = !coolDown.isHinted && !isAsSlow && !this.#ownCoolDowns.has(coolDown);
      if (mayBeTried && coolDown.turn < (lastResort?.coolDown.turn ?? Infinity)) lastResort = { keyed, coolDown };
      const { kind, message, until, isHinted } = coolDown;
      const backAt = isHinted ? until : undefined;
      this.#skip(keyed, { candidate: keyed.route.name, kind, message, backAt, isCooling: true });
    }
    if (!lastResort || !this.#hasLastResort) return undefined;
    // One that was hung needs another beside it.
    this.#hasLastResort = lastResort.coolDown.kind === 'stall';
    return this.#take(lastResort.keyed);
  }

  /** The keyed route that `next` would give if none were cooling. */
  get upcoming(): KeyedRoute | undefined {
    return this.#untried[0];
  }

  /** It could not be called just now, and may be later. */
  putBack(keyed: KeyedRoute): void {
    this.#untried.unshift(keyed);
  }

  /** The call on this keyed route failed. Another of its keys is tried only if the key may be the cause. */
  failed(keyed: KeyedRoute, failure: CallFailure, now: number, isAlone?: boolean): void {
    const { kind, status, overflow } = failure;
    const coolDown = this.coolDowns.recordFailure(keyed, failure, now, isAlone);
    if (coolDown) this.#ownCoolDowns.add(coolDown);
    const fix = kind === 'bad-key' ? keyAdvice(keyed.route) : '';
    const backAt = coolDown?.isHinted ? coolDown.until : undefined;
    const message = failure.message + fix;
    this.#causes.set(keyed, { candidate: keyed.route.name, kind, message, status, overflow, backAt });
    const reach = reachOf(kind, keyed.route);
    if (reach === undefined || reach === 'model') this.#drop(keyed.route);
  }

  succeeded(keyed: KeyedRoute): void {
    this.coolDowns.recordSuccess(keyed);
  }

  /** Whether a candidate that may see images is still to be tried. */
  hasImageModelLeft(now: number): boolean {
    return this.#untried.some((keyed) => !isTextOnly(keyed.route) && !this.coolDowns.of(keyed, now));
  }

  /** The route cannot serve this request, for a reason that does not lie with its model. */
  passOver(keyed: KeyedRoute, reason: Pick<Cause, 'kind' | 'message'>): void {
    this.#skip(keyed, { candidate: keyed.route.name, ...reason });
    this.#drop(keyed.route);
  }

  /** A call waits for room under a cap only while no covered or free candidate can serve instead. */
  mayWaitOn(keyed: KeyedRoute, now: number): boolean {
    return !this.#movedUp.has(keyed) && this.#costless(keyed, now).length === 0;
  }

  /** Reservations fill a cap. The covered and free candidates go first, and if they fail this one gets to wait. */
  foundNoRoom(keyed: KeyedRoute, reason: Pick<Cause, 'kind' | 'message'>, now: number): void {
    const costless = this.#movedUp.has(keyed) ? [] : this.#costless(keyed, now);
    if (costless.length === 0) return this.passOver(keyed, reason);
    this.#skip(keyed, { candidate: keyed.route.name, ...reason });
    for (const other of costless) this.#movedUp.add(other);
    this.#untried = firstThose([keyed, ...this.#untried], (other) => this.#movedUp.has(other));
  }

  /** Whether it serves only because a better one had no room, so that the conversation is not to stay with it. */
  servesMeanwhile(keyed: KeyedRoute): boolean {
    return this.#movedUp.has(keyed);
  }

  /** The candidates skipped untried since this was last asked. */
  takeSkipped(): PassedOver[] {
    const skipped = this.#skipped;
    this.#skipped = [];
    return skipped;
  }

  /** Gives back what was taken for an attempt that never started. */
  restoreSkipped(skipped: readonly PassedOver[]): void {
    this.#skipped.unshift(...skipped);
  }

  /** In ranked order, with one for each key of a candidate that has several. */
  causes(): Cause[] {
    const rank = ({ candidate }: Cause): number => this.#names.indexOf(candidate);
    return [...this.#causes.values()].sort((a, b) => rank(a) - rank(b));
  }

  #costless({ route }: KeyedRoute, now: number): KeyedRoute[] {
    return this.#untried.filter(
      (other) => other.route !== route && mayCostNothing(other.route, now) && !this.coolDowns.of(other, now),
    );
  }

  #take(keyed: KeyedRoute): KeyedRoute {
    this.#untried = this.#untried.filter((other) => other !== keyed);
    this.#skipped = this.#skipped.filter(({ candidate }) => candidate !== keyed.route.name);
    this.#causes.delete(keyed);
    return keyed;
  }

  #drop(route: Route): void {
    this.#untried = this.#untried.filter((keyed) => keyed.route !== route);
  }

  #skip(subject: KeyedRoute | string, cause: Cause): void {
    const { candidate, kind, isCooling } = cause;
    if (!this.#causes.has(subject)) this.#skipped.push({ candidate, kind, isCooling });
    this.#causes.set(subject, cause);
  }
}
