import type { Adjustments } from '../../ports/index.js';
import { attempt, OVERTAKEN, type AttemptResult, type Job } from './attempt.js';
import { climb, type ClimbResult } from './climb.js';
import type { RouterContext } from './context.js';
import type { KeyedRoute } from './cool-downs.js';
import { Outbox, type Delivery } from './outbox.js';
import { Pace, Watch } from './pace.js';
import type { Route } from './routes.js';
import type { TierWalk } from './tier-walk.js';

/** How often a probation is looked at. Each also waits up to this much longer for a first word than the last. */
const PROBATION_STEP_MS = 5000;
const MOST_PROBATION_STEPS = 6;

/** What the contenders for one request share. */
export interface Race {
  readonly router: RouterContext;
  readonly job: Job;
  readonly walk: TierWalk;
  readonly delivery: Delivery;
  fellBehind(): void;
}

/** One keyed route's try at a request, in as many forms as it takes. */
export class Contender {
  readonly outbox: Outbox;
  readonly #abort = new AbortController();
  readonly #job: Job;
  readonly #timesHung: number;
  #watch: Watch | undefined;
  #cancelProbation: (() => void) | undefined;
  #isPastHeadStart = false;
  #isBlamed = false;

  constructor(
    private readonly race: Race,
    readonly keyed: KeyedRoute,
    /** It starts while a slow call runs, so it does not wait for room under a cap. */
    readonly isBeside: boolean,
  ) {
    const { router, job, walk, delivery } = race;
    this.outbox = new Outbox(delivery);
    const mayWait = (): boolean => !isBeside && job.mayWait() && walk.mayWaitOn(keyed, router.clock.now());
    this.#job = { ...job, signal: this.#abort.signal, mayWait };
    this.#timesHung = walk.coolDowns.recordTry(keyed, router.clock.now());
  }

  get isBehind(): boolean {
    const watch = this.#watch;
    return !!watch && !this.race.delivery.isLive && (watch.isOverdue || (this.#isPastHeadStart && !watch.isMoving));
  }

  run(): Promise<ClimbResult> {
    const { router, job, walk } = this.race;
    const { route } = this.keyed;
    // The Codex endpoint now and then completes with nothing, and answers the same request a moment later.
    const mayBeEmpty = route.target.auth === 'codex-oauth';
    return climb({
      router,
      job: this.#job,
      route,
      send: async (adjustments) => {
        const result = await this.#send(adjustments, mayBeEmpty);
        const isEmpty = result.kind === 'failed' && result.failure.kind === 'empty';
        return mayBeEmpty && isEmpty ? this.#send(adjustments, mayBeEmpty) : result;
      },
      mayDropImages: () => !job.size.hasImages || (!this.isBeside && !walk.hasImageModelLeft(router.clock.now())),
      hasSent: () => this.outbox.hasSent,
    });
  }

  cancel(): void {
    this.#abort.abort();
  }

  /** Another has answered. That counts against this one only if it was behind. */
  lose(): void {
    const { router, walk } = this.race;
    if (!this.isBehind) {
      if (this.#timesHung > 0 && this.#watch?.isMoving) walk.succeeded(this.keyed);
      return this.cancel();
    }
    const failure = { kind: 'stall', message: 'it fell far behind its usual pace' } as const;
    if (!this.#isBlamed) walk.failed(this.keyed, failure, router.clock.now(), this.#timesHung === 0);
    this.#abort.abort(OVERTAKEN);
  }

  async #send(adjustments: Adjustments, mayBeEmpty: boolean): Promise<AttemptResult> {
    const { router, walk } = this.race;
    const { keyed, outbox } = this;
    const passedOver = walk.takeSkipped();
    outbox.begin(mayBeEmpty);
    let result: AttemptResult | undefined;
    try {
      const watch = (): Watch => this.#startWatch();
      result = await attempt(router, this.#job, { keyed, adjustments, passedOver, emit: outbox.emit, watch });
      if (result.kind === 'refused') walk.restoreSkipped(passedOver);
      return result;
    } finally {
      this.#cancelProbation?.();
      this.#watch?.end(result?.kind === 'answered');
      this.#watch = undefined;
    }
  }

  #paceOf({ identity, target }: Route): Pace {
    const { router, job } = this.race;
    const work = job.candidateList.route === 'judge' ? 'judge' : job.isSearch;
    return router.state.paces.memo(`${identity} ${target.level ?? ''} ${work}`, () => new Pace());
  }

  #startWatch(): Watch {
    const { race, keyed } = this;
    const { clock } = race.router;
    const pace = this.#paceOf(keyed.route);
    if (this.#timesHung > 0) this.#checkProbationIn(this.#headStartMs(pace));
    return (this.#watch = new Watch(clock, pace, {
      overdue: () => race.fellBehind(),
      hung: (message) => {
        this.#isBlamed = true;
        race.walk.coolDowns.recordFailure(keyed, { kind: 'stall', message }, clock.now());
      },
    }));
  }

  #checkProbationIn(ms: number): void {
    this.#cancelProbation = this.race.router.clock.after(ms, () => {
      this.#isPastHeadStart = true;
      this.#checkProbationIn(PROBATION_STEP_MS);
      this.race.fellBehind();
    });
  }

  /** A candidate that was hung gets just long enough to be under way by the time the next one would have answered. */
  #headStartMs(pace: Pace): number {
    const next = this.race.walk.upcoming;
    const steppedMs = PROBATION_STEP_MS * Math.min(MOST_PROBATION_STEPS, this.#timesHung - 1);
    // Its cache has gone cold, so by its usual start alone it might fail every probation though it is well.
    const firstMs = Math.max(pace.usual('firstMs') ?? 0, Math.min(steppedMs, pace.slowestFirstMs));
    return Math.max(0, 1.5 * firstMs - ((next && this.#paceOf(next.route).usual('ms')) ?? 0));
  }
}
