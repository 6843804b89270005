import type { Adjustments, CallSuccess, PassedOver, ReplyEvent, Usage } from '../../ports/index.js';
import { attempt, type AttemptResult, type Job } from './attempt.js';
import type { RouterContext } from './context.js';
import type { KeyedRoute } from './cool-downs.js';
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

/** Tries a keyed route, and once more if its gateway said how the request could succeed, or is known for empty replies. */
async function tryRoute(
  router: RouterContext,
  job: Job,
  walk: TierWalk,
  keyed: KeyedRoute,
  outbox: Outbox,
): Promise<AttemptResult> {
  const { memory } = router;
  // The Codex endpoint now and then completes with nothing, and answers the same request a moment later.
  const mayBeEmpty = keyed.route.target.auth === 'codex-oauth';
  const tryWith = async (adjustments: Adjustments, passedOver: readonly PassedOver[]): Promise<AttemptResult> => {
    outbox.begin(mayBeEmpty);
    const result = await attempt(router, job, { keyed, adjustments, passedOver, emit: outbox.emit });
    if (result.kind === 'refused') walk.restoreSkipped(passedOver);
    return result;
  };

  const learned = memory.of(keyed.route)?.adjustments ?? {};
  let first = await tryWith(learned, walk.takeSkipped());
  if (mayBeEmpty && first.kind === 'failed' && first.failure.kind === 'empty') first = await tryWith(learned, []);
  if (first.kind !== 'failed' || !first.failure.repair || outbox.hasSent) return first;
  const { repair, repairHoldsOnce } = first.failure;
  if (repairHoldsOnce) return tryWith(repair, []);

  await memory.learn(keyed.route, repair);
  // Its retry would go without the images, which another model may be able to see.
  if (repair.isTextOnly && job.size.hasImages && walk.hasImageModelLeft(router.clock.now())) return first;
  const second = await tryWith(repair, []);
  // A second failure gets no further try, but the next request need not meet it again.
  if (second.kind === 'failed' && second.failure.repair && !second.failure.repairHoldsOnce)
    await memory.learn(keyed.route, second.failure.repair);
  return second;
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
  while (!job.signal.aborted && !outbox.hasSent) {
    const keyed = walk.next(clock.now());
    if (!keyed) break;
    const result = await tryRoute(router, job, walk, keyed, outbox);
    if (result.kind === 'answered') {
      walk.succeeded(keyed);
      state.noteCostReport(keyed.route.identity, result.success.reportedUsd);
      outbox.release();
      return { keyed, success: result.success, usage: result.usage };
    }
    if (result.kind === 'failed') walk.failed(keyed, result.failure, clock.now());
    else if (result.kind === 'refused') walk.passOver(keyed, result.refusal);
    else if (result.kind === 'no-search') walk.passOver(keyed, { kind: 'no-search', message: 'it ran no search' });
  }
  return undefined;
}
