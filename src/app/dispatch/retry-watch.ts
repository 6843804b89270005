import type { Clock, HarnessEvent } from '../../ports/index.js';
import { Deadline } from './poll.js';

/** How long a harness may retry before its model's first answer, and after it, when there is work to lose. */
const FIRST_SECONDS = 10;
const LATER_SECONDS = 60;

export const isAnswer = (event: HarnessEvent): boolean =>
  event.type === 'step'
    ? !event.isRetry
    : event.type === 'message' || (event.type === 'usage' && event.usage.output > 0);

/** Tells from a harness's events whether its model is being reached. */
export class RetryWatch {
  #hasAnswered = false;
  /** Runs from the first retry since the model last answered. */
  #patience?: Deadline;

  constructor(private readonly clock: Clock) {}

  get isReached(): boolean {
    return this.#hasAnswered && !this.#patience;
  }

  /** Gives why to stop. Only a further retry does that, since the last one may have got through. */
  note(event: HarnessEvent): string | undefined {
    if (event.type === 'step' && event.isRetry) {
      const seconds = this.#hasAnswered ? LATER_SECONDS : FIRST_SECONDS;
      this.#patience ??= new Deadline(this.clock, seconds);
      return this.#patience.isPast ? `it only retried for over ${seconds} s: ${event.text}` : undefined;
    }
    if (isAnswer(event)) {
      this.#hasAnswered = true;
      this.end();
      this.#patience = undefined;
    }
    return undefined;
  }

  end(): void {
    this.#patience?.drop();
  }
}
