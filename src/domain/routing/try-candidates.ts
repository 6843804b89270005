import type { Adjustments, CallSuccess, ReplyEvent, Usage } from '../../ports/index.js';
import { attempt, type AttemptResult, type Job } from './attempt.js';
import { isTransient } from './causes.js';
import { climb, type ClimbResult } from './climb.js';
import type { RouterContext } from './context.js';
import type { KeyedRoute } from './cool-downs.js';
import { reconsider } from './reconsider.js';
import { enqueue, isSubstance } from './reply.js';
import type { TierWalk } from './tier-walk.js';

export interface Answer {
  readonly keyed: KeyedRoute;
  readonly success: CallSuccess;
  readonly usage: Usage;
}

export interface Delivery {
  /** Events go out as they come. Otherwise a reply is held until it is whole. */
  readonly isLive: boolean;
  readonly emit: (event: ReplyEvent) => void;
}

/** Keeps one attempt's events back, so that a failure leaves no trace. Live events cannot be taken back. */
class Outbox {
  hasSent = false;
  #held: ReplyEvent[] = [];
  #mayBeEmpty = false;

  constructor(private readonly delivery: Delivery) {}

  readonly emit = (event: ReplyEvent): void => {
    enqueue(this.#held, event);
    if (!this.delivery.isLive || (this.#mayBeEmpty && !this.hasSent && !isSubstance(event))) return;
    this.hasSent = true;
    this.release();
  };

  /** A reply that may turn out empty goes live only with its first text or call. */
  begin(mayBeEmpty: boolean): void {
    this.#held = [];
    this.#mayBeEmpty = mayBeEmpty;
  }

  release(): void {
    for (const event of this.#held.splice(0)) this.delivery.emit(event);
  }
}

/** Tries a keyed route, in as many forms as it takes. */
function tryRoute(
  router: RouterContext,
  job: Job,
  walk: TierWalk,
  keyed: KeyedRoute,
  outbox: Outbox,
): Promise<ClimbResult> {
  // The Codex endpoint now and then completes with nothing, and answers the same request a moment later.
  const mayBeEmpty = keyed.route.target.auth === 'codex-oauth';
  const mayWait = (): boolean => job.mayWait() && walk.mayWaitOn(keyed, router.clock.now());
  const sendOnce = async (adjustments: Adjustments): Promise<AttemptResult> => {
    const passedOver = walk.takeSkipped();
    outbox.begin(mayBeEmpty);
    const result = await attempt(router, { ...job, mayWait }, { keyed, adjustments, passedOver, emit: outbox.emit });
    if (result.kind === 'refused') walk.restoreSkipped(passedOver);
    return result;
  };
  return climb({
    router,
    job,
    route: keyed.route,
    async send(adjustments) {
      const result = await sendOnce(adjustments);
      return mayBeEmpty && result.kind === 'failed' && result.failure.kind === 'empty' ? sendOnce(adjustments) : result;
    },
    mayDropImages: () => !job.size.hasImages || !walk.hasImageModelLeft(router.clock.now()),
    hasSent: () => outbox.hasSent,
  });
}

/** Walks the candidates until one answers whole. When none does, the walk holds the causes. */
export async function tryCandidates(
  router: RouterContext,
  job: Job,
  walk: TierWalk,
  delivery: Delivery,
): Promise<Answer | undefined> {
  const { clock, state } = router;
  const outbox = new Outbox(delivery);
  // These could answer without the images. That beats no answer, but not one that the client's next try may bring.
  const spared: KeyedRoute[] = [];
  const nextSpared = (): KeyedRoute | undefined =>
    walk.causes().some(({ kind }) => isTransient(kind)) ? undefined : spared.shift();
  while (!job.signal.aborted && !outbox.hasSent) {
    const keyed = walk.next(clock.now()) ?? nextSpared();
    if (!keyed) break;
    const result = await tryRoute(router, job, walk, keyed, outbox);
    if (result.kind === 'answered') {
      walk.succeeded(keyed);
      state.noteCostReport(keyed.route.identity, result.success.reportedUsd);
      outbox.release();
      return { keyed, success: result.success, usage: result.usage };
    }
    if (result.kind === 'failed') walk.failed(keyed, await reconsider(router, job, keyed, result.failure), clock.now());
    else if (result.kind === 'spared-images') {
      spared.push(keyed);
      walk.failed(keyed, { ...result.failure, kind: 'bad-request' }, clock.now());
    } else if (result.kind === 'refused' && result.refusal.kind === 'cap-reserved')
      walk.foundNoRoom(keyed, result.refusal, clock.now());
    else if (result.kind === 'refused') walk.passOver(keyed, result.refusal);
    else if (result.kind === 'no-search') walk.passOver(keyed, { kind: 'no-search', message: 'it ran no search' });
  }
  return undefined;
}
