import type { Clock, HarnessEvent } from '../../ports/index.js';
import { isAnswer } from './retry-watch.js';

/**
 * Times a harness's silences until its model first answers, since a gateway may accept a call and never answer. A later
 * silence cannot be told from work, so it only shows as STALLED. Ticks count them, so a machine's sleep does not.
 */
export class SilenceWatch {
  hasAnswered = false;
  longestSeconds = 0;
  secondsSinceAnswer = 0;
  #seconds = 0;
  #cancel = (): void => undefined;

  constructor(
    private readonly clock: Clock,
    private readonly patienceSeconds: number,
  ) {}

  get isOverdue(): boolean {
    return !this.hasAnswered && this.#seconds >= this.patienceSeconds;
  }

  /** Calls `onOverdue` once for each silence that outlasts the patience. */
  start(onOverdue: (message: string) => void): void {
    this.#cancel = this.clock.after(1000, () => {
      this.start(onOverdue);
      const wasOverdue = this.isOverdue;
      if (this.hasAnswered) this.secondsSinceAnswer++;
      else this.longestSeconds = Math.max(this.longestSeconds, ++this.#seconds);
      if (this.isOverdue && !wasOverdue) onOverdue(`its model gave no sign of a reply for ${this.#seconds} s`);
    });
  }

  /** Any event ends a silence, since it may be a thought that streams. */
  note(event: HarnessEvent): void {
    this.#seconds = 0;
    this.hasAnswered ||= isAnswer(event);
  }

  end(): void {
    this.#cancel();
  }
}
