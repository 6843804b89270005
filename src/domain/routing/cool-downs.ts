import type { CallFailure, CauseKind, Cooling, FailureKind } from '../../ports/index.js';
import { markOf } from '../config/extras.js';
import { RecentMap } from './recent-map.js';
import type { Route } from './routes.js';

export const COOL_DOWN_MS = 60_000;
const LENGTHS = { firstMs: COOL_DOWN_MS, longestMs: 4 * COOL_DOWN_MS };
/** How many bad replies in a row cool a model. */
const RUN_OF_BAD_REPLIES = 3;

/** A route with one of its keys. */
export interface KeyedRoute {
  readonly route: Route;
  readonly key: string | undefined;
}

export interface CoolDown extends Cooling {
  /** The gateway itself said how long to wait. */
  readonly isHinted: boolean;
  /** How many cool-downs in a row it has had, with no answer between them. */
  readonly count: number;
  /** Higher for one that was tried more lately. */
  readonly turn: number;
  /** It had run out, and holds others back while one call finds out whether the candidate is well. */
  readonly isOnProbation?: boolean;
}

/** Whether a failure says nothing yet about the model's other replies. */
export const isOfOneReply = ({ kind, status }: { kind: CauseKind; status?: number }): boolean =>
  kind === 'empty' || kind === 'malformed' || (kind === 'cut' && status !== undefined);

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

function subjectOf({ route, key }: KeyedRoute, reach: Reach): Pick<Cooling, 'name' | 'gateway' | 'modelId' | 'key'> {
  const { gateway, keys, candidate, target } = route;
  const subject =
    reach === 'key' || reach === 'plan'
      ? { name: `gateway ${gateway}`, gateway }
      : { name: candidate.key, gateway, modelId: target.modelId };
  if (reach === 'model' || keys.length < 2) return subject;
  const number = keys.indexOf(key) + 1;
  return { ...subject, name: `${subject.name}, key ${number}`, key: { number, of: keys.length } };
}

/** What keeps the router from a model: nothing while one of its keys is free, else the cool-down that frees the first. */
export function coolingOf(all: readonly Cooling[], gateway: string, modelId: string): Cooling | undefined {
  const longestFirst = all
    .filter((one) => one.gateway === gateway && (one.modelId ?? modelId) === modelId)
    .sort((a, b) => b.until - a.until);
  const keys = Math.max(1, ...longestFirst.map(({ key }) => key?.of ?? 1));
  const held = Array.from({ length: keys }, (_, at) => longestFirst.find(({ key }) => !key || key.number === at + 1));
  return held.every((one) => one !== undefined) ? held.sort((a, b) => a.until - b.until)[0] : undefined;
}

/** Each cool-down in a row is twice as long as the last. Tries that were under way together fail together, and count once. */
export function nextCoolDown(
  { firstMs, longestMs }: { readonly firstMs: number; readonly longestMs: number },
  last: { readonly count: number } | undefined,
  isSameFailure: boolean,
): { readonly count: number; readonly ms: number } {
  const count = Math.max(1, (last?.count ?? 0) + Number(!isSameFailure));
  return { count, ms: Math.min(longestMs, firstMs * 2 ** (count - 1)) };
}

/** Who is being left alone after a failure, and until when. Shared by every project that uses an endpoint. */
export class CoolDowns {
  readonly #coolDowns = new RecentMap<string, CoolDown>(1000);
  /** By route identity. */
  readonly #badReplies = new RecentMap<string, number>(1000);
  #turns = 0;

  /** Gives the cool-down that the failure earned, if any. */
  recordFailure(
    keyed: KeyedRoute,
    failure: CallFailure,
    now: number,
    isAlone = isOfOneReply(failure),
  ): CoolDown | undefined {
    const { kind, message, waitMs, isGuess, namesModel } = failure;
    if (isAlone && waitMs === undefined) {
      const run = (this.#badReplies.get(keyed.route.identity) ?? 0) + 1;
      this.#badReplies.set(keyed.route.identity, run);
      if (run < RUN_OF_BAD_REPLIES) return undefined;
    }
    const widest = reachOf(kind, keyed.route);
    if (!widest) return undefined;
    // A refusal that may be this model's alone must not cool the gateway's others.
    const reach = widest !== 'model' && (isGuess ?? namesModel) ? 'model-with-key' : widest;
    const address = addressOf(keyed, reach);
    const standing = this.#coolDowns.get(address);
    // Calls that were in flight together fail together: that is one failure, and must not cut a stated wait short.
    const isSame = standing !== undefined && standing.until > now && !standing.isOnProbation;
    const isHinted = waitMs !== undefined;
    const guessed = nextCoolDown(LENGTHS, standing, isSame);
    const count = isHinted ? 0 : guessed.count;
    const until = isSame && !isHinted && !standing.isHinted ? standing.until : now + (waitMs ?? guessed.ms);
    const coolDown = { ...subjectOf(keyed, reach), until, kind, message, isHinted, count, turn: ++this.#turns };
    if (!standing?.isHinted || standing.until < until) this.#coolDowns.set(address, coolDown);
    return coolDown;
  }

  /** A call is about to start. Gives the count of cool-downs if the model was last seen hung, else 0. */
  recordTry(keyed: KeyedRoute, now: number): number {
    if (this.#coolDowns.size === 0) return 0;
    const address = addressOf(keyed, 'model');
    const last = this.#coolDowns.get(address);
    // Any other failure is quick to find again.
    if (!last || last.isHinted || (last.kind !== 'stall' && last.kind !== 'unreachable')) return 0;
    const probation = last.until <= now && { until: now + COOL_DOWN_MS, isOnProbation: true };
    this.#coolDowns.set(address, { ...last, ...probation, turn: ++this.#turns });
    return last.kind === 'stall' ? last.count : 0;
  }

  /** A stated wait stands: the call that succeeded may have begun before it. */
  recordSuccess(keyed: KeyedRoute): void {
    this.#badReplies.delete(keyed.route.identity);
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
      .map(({ name, gateway, modelId, key, until, kind, message }) => ({
        name,
        gateway,
        modelId,
        key,
        until,
        kind,
        message,
      }));
  }
}
