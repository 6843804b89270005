// How fast each candidate tends to answer, and whether a call is far behind that.
// Less patience saves agents' minutes, and pays for more calls twice. bench/day.ts measures both.
import type { Clock } from '../../ports/index.js';

/** How many answers make a candidate's record. */
const ANSWERS = 20;
const LEAST_PATIENCE_MS = 45_000;
const SHORT_PAUSE_MS = 60_000;
/** For a candidate whose pauses are short. */
const MOST_PATIENCE_MS = 85_000;
/** Longer than a silence may last, so that without a record only a trickle is overdue. */
const UNKNOWN_PATIENCE_MS = 640_000;
/** Without a record, a candidate that has sent nobody anything for this long gets no new calls. */
const SILENCE_MS = 160_000;
/** A stride is as many characters as count for progress. Fewer are a trickle. */
const [LEAST_STRIDE, MOST_STRIDE] = [20, 1000];
/** A wait that is this near its end is not worth another timer. */
const SLACK_MS = 10_000;
const RECHECK_MS = 40_000;

interface Timing {
  readonly ms: number;
  readonly characters: number;
  readonly firstMs: number;
  /** Its longest silence, or the longest that it took over one stride. */
  readonly pauseMs: number;
}

/** One candidate's latest answers. */
export class Pace {
  patienceMs = UNKNOWN_PATIENCE_MS;
  stride = MOST_STRIDE;
  /** Calls are numbered as they start. */
  started = 0;
  newestToProgress = 0;
  eventsHeard = 0;
  readonly watches = new Set<Watch>();
  #answers: Timing[] = [];

  get hasRecord(): boolean {
    return this.#answers.length > 0;
  }

  /** The median, which one long thought does not move. */
  usual(name: 'ms' | 'firstMs'): number | undefined {
    return this.#answers.map((one) => one[name]).sort((a, b) => a - b)[(this.#answers.length - 1) >> 1];
  }

  get slowestFirstMs(): number {
    return this.hasRecord ? Math.max(...this.#answers.map(({ firstMs }) => firstMs)) : Infinity;
  }

  learn(timing: Timing): void {
    const answers = (this.#answers = [...this.#answers.slice(1 - ANSWERS), timing]);
    const mean = (name: keyof Timing): number => answers.reduce((sum, one) => sum + one[name], 0) / answers.length;
    const [longest = 0, next = 0] = answers.map(({ pauseMs }) => pauseMs).sort((a, b) => b - a);
    // One long thought in a full record is no habit, and would have every agent sit out a hang that follows it.
    const pause = answers.length === ANSWERS && next <= SHORT_PAUSE_MS ? Math.min(longest, SHORT_PAUSE_MS) : longest;
    this.patienceMs = pause > SHORT_PAUSE_MS ? 2 * pause : clamp(3 * pause, LEAST_PATIENCE_MS, MOST_PATIENCE_MS);
    const fifthOfUsualSpeed = mean('characters') / Math.max(1, mean('ms')) / 5;
    this.stride = clamp(fifthOfUsualSpeed * this.patienceMs, LEAST_STRIDE, MOST_STRIDE);
  }
}

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));

export interface Alarms {
  /** The call is far behind. Repeated while it stays so. */
  overdue(): void;
  /** No later call has got anywhere either, so the fault is the candidate's. */
  hung(message: string): void;
}

/**
 * Follows one call. Timers say how long it has taken, and the time of day only places a moment between two of them, so
 * neither a clock that is set nor a machine's sleep makes a call overdue early.
 */
export class Watch {
  isOverdue = false;
  readonly #number: number;
  readonly #heardBefore: number;
  #hasReported = false;
  #characters = 0;
  #charactersAtStride = 0;
  #firstMs: number | undefined;
  #strideMs = 0;
  #pauseMs = 0;
  #heardMs = 0;
  #silenceMs = 0;
  /** Trickles that end just in time would stretch the record step by step, so only a first or overdue call's count. */
  #countsTrickle: boolean;
  /** The timers that have run out, the one that is running, and when that was set. */
  #countedMs = 0;
  #timerMs = 0;
  #timerAt = 0;
  #cancel = (): void => undefined;

  constructor(
    private readonly clock: Clock,
    private readonly pace: Pace,
    private readonly alarms: Alarms,
  ) {
    this.#number = ++pace.started;
    this.#heardBefore = pace.eventsHeard;
    this.#countsTrickle = !pace.hasRecord;
    pace.watches.add(this);
    this.#wait(pace.hasRecord ? pace.patienceMs : SILENCE_MS);
  }

  /** Whether it is writing fast enough to finish a stride in time. */
  get isMoving(): boolean {
    if (this.#characters < LEAST_STRIDE || this.isOverdue) return false;
    const { stride, patienceMs } = this.pace;
    return this.#characters > (stride * this.#elapsed()) / patienceMs;
  }

  /** An event has come, and the reply has this many characters so far. */
  heard(characters: number): void {
    this.pace.eventsHeard++;
    if (characters > this.#characters) {
      this.#endSilence();
      this.#firstMs ??= this.#heardMs;
    }
    this.#characters = characters;
    if (characters - this.#charactersAtStride >= this.pace.stride) this.#progress();
  }

  end(isAnswered: boolean): void {
    this.#cancel();
    this.pace.watches.delete(this);
    if (!isAnswered) return;
    this.#progress();
    this.#endSilence();
    const ms = this.#strideMs;
    const pauseMs = this.#countsTrickle ? this.#pauseMs : this.#silenceMs;
    this.pace.learn({ ms, characters: this.#characters, firstMs: this.#firstMs ?? ms, pauseMs });
  }

  #elapsed(): number {
    return this.#countedMs + clamp(this.clock.now() - this.#timerAt, 0, this.#timerMs);
  }

  #endSilence(): void {
    const elapsed = this.#elapsed();
    this.#silenceMs = Math.max(this.#silenceMs, elapsed - this.#heardMs);
    this.#heardMs = Math.max(this.#heardMs, elapsed);
  }

  #progress(): void {
    const elapsed = Math.max(this.#strideMs, this.#elapsed());
    this.#pauseMs = Math.max(this.#pauseMs, elapsed - this.#strideMs);
    this.#strideMs = elapsed;
    this.#charactersAtStride = this.#characters;
    this.isOverdue = false;
    this.pace.newestToProgress = Math.max(this.pace.newestToProgress, this.#number);
  }

  #wait(ms: number): void {
    this.#timerMs = ms;
    this.#timerAt = this.clock.now();
    this.#cancel = this.clock.after(ms, () => {
      this.#countedMs += ms;
      this.#check();
    });
  }

  #check(): void {
    const { pace } = this;
    const pauseMs = this.#countedMs - this.#strideMs;
    const leftMs = pace.patienceMs - pauseMs;
    this.isOverdue = leftMs <= SLACK_MS;
    this.#countsTrickle ||= this.isOverdue;
    this.#wait(this.isOverdue || !pace.hasRecord ? RECHECK_MS : leftMs);
    const isSilent = !pace.hasRecord && pace.eventsHeard === this.#heardBefore;
    const isHung = this.isOverdue && pace.newestToProgress <= this.#number;
    if (isSilent || (isHung && !this.#hasReported)) {
      this.#hasReported = true;
      this.alarms.hung(`next to nothing arrived for ${Math.round(pauseMs / 1000)} s`);
    }
    if (this.isOverdue) this.alarms.overdue();
    if (isHung && pace.hasRecord) for (const other of pace.watches) other.#giveWay();
  }

  /** Its candidate has hung, so a call that is past its usual time need not find that out for itself. */
  #giveWay(): void {
    if (this.isOverdue || this.isMoving || this.#elapsed() < 2 * (this.pace.usual('firstMs') ?? 0)) return;
    this.isOverdue = true;
    this.alarms.overdue();
  }
}
