import type { ReplyEvent } from '../../ports/index.js';
import { enqueue, isSubstance } from './reply.js';

export interface Delivery {
  /** Events go out as they come. Otherwise a reply is held until it is whole. */
  readonly isLive: boolean;
  readonly emit: (event: ReplyEvent) => void;
}

/** Keeps one attempt's events back, so that a failure leaves no trace. Live events cannot be taken back. */
export class Outbox {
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
