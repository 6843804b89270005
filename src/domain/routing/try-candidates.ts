import type { CallSuccess, Usage } from '../../ports/index.js';
import type { Job } from './attempt.js';
import { isTransient } from './causes.js';
import type { ClimbResult } from './climb.js';
import { Contender, type Race } from './contender.js';
import type { RouterContext } from './context.js';
import type { KeyedRoute } from './cool-downs.js';
import type { Delivery } from './outbox.js';
import { reconsider } from './reconsider.js';
import type { TierWalk } from './tier-walk.js';

export interface Answer {
  readonly keyed: KeyedRoute;
  readonly success: CallSuccess;
  readonly usage: Usage;
}

/** One request's calls. They run one at a time, unless all that are running have fallen far behind. */
class Contest implements Race {
  readonly #running = new Set<Contender>();
  /** These could answer without the images. That beats no answer, but not one that the client's next try may bring. */
  readonly #spared: KeyedRoute[] = [];
  /** Those that had no room under a cap beside a slow call. */
  readonly #crowdedOut: KeyedRoute[] = [];
  #isOver = false;
  #answer: Answer | undefined;
  #done: { resolve(answer: Answer | undefined): void; reject(error: unknown): void } | undefined;

  constructor(
    readonly router: RouterContext,
    readonly job: Job,
    readonly walk: TierWalk,
    readonly delivery: Delivery,
  ) {}

  async run(): Promise<Answer | undefined> {
    const hangUp = (): void => this.#end();
    this.job.signal.addEventListener('abort', hangUp);
    try {
      return await new Promise((resolve, reject) => {
        this.#done = { resolve, reject };
        this.#moveOn();
      });
    } finally {
      this.job.signal.removeEventListener('abort', hangUp);
      this.#end();
    }
  }

  fellBehind(): void {
    this.#putBack();
    this.#startNext();
  }

  /** It ends only when the losers have too: every call has its row before the client sees the reply's end. */
  #moveOn(): void {
    this.#startNext();
    if (this.#running.size === 0) this.#done?.resolve(this.#answer);
  }

  #putBack(): void {
    for (const keyed of this.#crowdedOut.splice(0).reverse()) this.walk.putBack(keyed);
  }

  #end(): void {
    this.#isOver = true;
    for (const contender of this.#running) contender.cancel();
  }

  #startNext(): void {
    const running = [...this.#running];
    if (this.#isOver || this.job.signal.aborted || !running.every(({ isBehind }) => isBehind)) return;
    const isBeside = running.length > 0;
    if (!isBeside) this.#putBack();
    const busy = running.map(({ keyed }) => keyed.route);
    const keyed = this.walk.next(this.router.clock.now(), busy) ?? (isBeside ? undefined : this.#nextSpared());
    if (!keyed) return;
    const contender = new Contender(this, keyed, isBeside);
    this.#running.add(contender);
    this.#follow(contender).catch((error: unknown) => this.#done?.reject(error));
  }

  #nextSpared(): KeyedRoute | undefined {
    return this.walk.causes().some(({ kind }) => isTransient(kind)) ? undefined : this.#spared.shift();
  }

  async #follow(contender: Contender): Promise<void> {
    const result = await contender.run();
    if (!this.#isOver) await this.#judge(contender, result);
    this.#running.delete(contender);
    if (contender.outbox.hasSent) this.#isOver = true;
    this.#moveOn();
  }

  async #judge(contender: Contender, result: ClimbResult): Promise<void> {
    const { router, job, walk } = this;
    const { keyed } = contender;
    switch (result.kind) {
      case 'answered':
        this.#isOver = true;
        this.#running.delete(contender);
        for (const loser of this.#running) loser.lose();
        walk.succeeded(keyed);
        router.state.noteCostReport(keyed.route.identity, result.success.reportedUsd);
        contender.outbox.release();
        this.#answer = { keyed, success: result.success, usage: result.usage };
        return;
      case 'failed':
        walk.failed(keyed, await reconsider(router, job, keyed, result.failure), router.clock.now());
        return;
      case 'spared-images':
        this.#spared.push(keyed);
        walk.failed(keyed, { ...result.failure, kind: 'bad-request' }, router.clock.now());
        return;
      case 'refused':
        if (contender.isBeside && isTransient(result.refusal.kind)) this.#crowdedOut.push(keyed);
        else if (result.refusal.kind === 'cap-reserved') walk.foundNoRoom(keyed, result.refusal, router.clock.now());
        else walk.passOver(keyed, result.refusal);
        return;
      case 'no-search':
        walk.passOver(keyed, { kind: 'no-search', message: 'it ran no search' });
        return;
      case 'abandoned':
    }
  }
}

/** Walks the candidates until one answers whole. When none does, the walk holds the causes. */
export const tryCandidates = (
  router: RouterContext,
  job: Job,
  walk: TierWalk,
  delivery: Delivery,
): Promise<Answer | undefined> => new Contest(router, job, walk, delivery).run();
