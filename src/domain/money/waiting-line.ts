import type { Clock } from '../../ports/index.js';

/** Room that another process gives back, and a cap that is no longer in the way, wake nobody. */
const LOOK_AGAIN_MS = 500;

/** One call's place in the line. */
export interface Place {
  readonly number: number;
  /** The caps that it found full. */
  caps: readonly string[];
  /** Room may have appeared since it last looked. */
  isDue: boolean;
  wake?: () => void;
}

function call(place: Place): void {
  place.isDue = true;
  place.wake?.();
}

/** The calls that wait for room under a cap. Each holds up only later ones, and only at the caps that it found full. */
export class WaitingLine {
  readonly #numbers = new WeakMap<object, number>();
  #waiting: Place[] = [];
  #arrivals = 0;

  /** All the calls of one request have its number, so a failure does not send it to the back. */
  placeOf(request: object): Place {
    const number = this.#numbers.get(request) ?? ++this.#arrivals;
    this.#numbers.set(request, number);
    return { number, caps: [], isDue: false };
  }

  isBehindAt({ number }: Place, cap: string): boolean {
    return this.#waiting.some((other) => other.number < number && other.caps.includes(cap));
  }

  /** Notes which caps a call waits at. With none, it leaves the line. */
  stand(place: Place, caps: readonly string[]): void {
    if (caps.length === 0 && place.caps.length === 0) return;
    const left = place.caps.filter((cap) => !caps.includes(cap));
    place.caps = caps;
    const others = this.#waiting.filter((other) => other !== place);
    this.#waiting = caps.length > 0 ? [...others, place].sort((a, b) => a.number - b.number) : others;
    for (const cap of left) {
      const next = others.find((other) => other.caps.includes(cap));
      if (next) call(next);
    }
  }

  /** A call has given back what it reserved. */
  wakeAll(): void {
    this.#waiting.forEach(call);
  }

  /** Resolves when it is worth looking for room again, or on `signal`. */
  async wait(place: Place, clock: Clock, signal: AbortSignal): Promise<void> {
    if (!place.isDue && !signal.aborted)
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          cancelTimer();
          signal.removeEventListener('abort', wake);
          place.wake = undefined;
          resolve();
        };
        const cancelTimer = clock.after(LOOK_AGAIN_MS, wake);
        signal.addEventListener('abort', wake);
        place.wake = wake;
      });
    place.isDue = false;
  }
}
