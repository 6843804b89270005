import type { Either } from 'fp-ts/lib/Either.js';
import type { CallFailure, PassedOver } from '../../ports/index.js';
import { replacingCommand } from '../config/keyring.js';
import { reachOf, type Lane, type Rest, type Rests } from './cooling.js';
import type { Cause, Route } from './routes.js';
import { capacityOf } from './window.js';

/** What a request needs of the model that answers it. */
export interface Demand {
  readonly tokens: number;
  readonly hasImages: boolean;
  readonly mayFillWindow: boolean;
  /** Something else will serve it if no candidate does, so none that is resting is tried. */
  readonly canGoElsewhere?: boolean;
  /** Candidates to try last, for this request alone. */
  readonly avoided?: readonly string[];
}

/** The candidate and key that last served a conversation. */
export interface Affinity {
  readonly candidate: string;
  readonly key: string | undefined;
}

function overflowOf(route: Route, { tokens, mayFillWindow }: Demand): Cause | undefined {
  const limit = capacityOf(route.contextWindow, mayFillWindow);
  if (tokens <= limit) return undefined;
  const message = `the conversation has about ${tokens} tokens, and it holds ${limit}`;
  return { candidate: route.name, kind: 'overflow', message, overflow: { tokens, limit } };
}

const isBlind = (route: Route): boolean => route.isBlind;

/** A login's failure names its own remedy. */
function keyAdvice({ login, target, gateway, isBorrowed }: Route): string {
  if (login) return '';
  if (target.auth === 'session') return " (this is Claude Code's own credential: run /login there)";
  return ` (to store a key, run: ${replacingCommand(gateway, { isBorrowed })})`;
}

function firstThose<A>(items: readonly A[], isFirst: (item: A) => boolean): A[] {
  return [...items.filter(isFirst), ...items.filter((item) => !isFirst(item))];
}

/** One request's way through a ranked list: who is next, and why each one before did not answer. */
export class TierWalk {
  readonly #names: readonly string[];
  /** By lane, or by name for a candidate that has none. */
  readonly #causes = new Map<Lane | string, Cause>();
  /** The rests that this request's own failures began. */
  readonly #ownRests = new Set<Rest>();
  #skipped: PassedOver[] = [];
  #untried: Lane[];
  #hasLastResort: boolean;

  constructor(
    ranked: readonly Either<Cause, Route>[],
    demand: Demand,
    private readonly rests: Rests,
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
    if (demand.hasImages && !routes.every(isBlind)) {
      for (const { name } of routes.filter(isBlind))
        this.#skip(name, { candidate: name, kind: 'no-images', message: 'it cannot see images' });
      routes = routes.filter((route) => !isBlind(route));
    }
    routes = firstThose(routes, ({ name }) => name === affinity?.candidate);
    this.#untried = firstThose(routes, ({ name }) => !demand.avoided?.includes(name)).flatMap((route) =>
      firstThose(route.keys, (key) => key === affinity?.key).map((key) => ({ route, key })),
    );
  }

  /** The best lane that is not resting. When all are, once, the best that gave no wait hint. */
  next(now: number): Lane | undefined {
    let lastResort: Lane | undefined;
    for (const lane of this.#untried) {
      const rest = this.rests.of(lane, now);
      if (!rest) return this.#take(lane);
      if (!rest.isHinted && !this.#ownRests.has(rest)) lastResort ??= lane;
      const { kind, message, until, isHinted } = rest;
      const backAt = isHinted ? until : undefined;
      this.#skip(lane, { candidate: lane.route.name, kind, message, backAt, isCooling: true });
    }
    if (!lastResort || !this.#hasLastResort) return undefined;
    this.#hasLastResort = false;
    return this.#take(lastResort);
  }

  /** The call on this lane failed. Another of its keys is tried only if the key may be at fault. */
  failed(lane: Lane, failure: CallFailure, now: number): void {
    const { kind, status, overflow } = failure;
    const rest = this.rests.recordFailure(lane, failure, now);
    if (rest) this.#ownRests.add(rest);
    const fix = kind === 'bad-key' ? keyAdvice(lane.route) : '';
    const backAt = rest?.isHinted ? rest.until : undefined;
    const message = failure.message + fix;
    this.#causes.set(lane, { candidate: lane.route.name, kind, message, status, overflow, backAt });
    const reach = reachOf(kind, lane.route);
    if (reach === undefined || reach === 'model') this.#drop(lane.route);
  }

  succeeded(lane: Lane): void {
    this.rests.recordSuccess(lane);
  }

  /** Whether a candidate that may see images is still to be tried. */
  hasSightedLeft(now: number): boolean {
    return this.#untried.some((lane) => !isBlind(lane.route) && !this.rests.of(lane, now));
  }

  /** The lane's route cannot serve this request, for a reason that is no fault of its model. */
  passOver(lane: Lane, reason: Pick<Cause, 'kind' | 'message'>): void {
    this.#skip(lane, { candidate: lane.route.name, ...reason });
    this.#drop(lane.route);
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

  #take(lane: Lane): Lane {
    this.#untried = this.#untried.filter((other) => other !== lane);
    this.#skipped = this.#skipped.filter(({ candidate }) => candidate !== lane.route.name);
    this.#causes.delete(lane);
    return lane;
  }

  #drop(route: Route): void {
    this.#untried = this.#untried.filter((lane) => lane.route !== route);
  }

  #skip(subject: Lane | string, cause: Cause): void {
    const { candidate, kind, isCooling } = cause;
    if (!this.#causes.has(subject)) this.#skipped.push({ candidate, kind, isCooling });
    this.#causes.set(subject, cause);
  }
}
