import { getHeapStatistics } from 'node:v8';
import type { Refusal } from '../../domain/routing/refusal.js';
import type { Clock } from '../../ports/index.js';

/** The rest of the heap is for Claude's own traffic, for the one body being parsed, and for garbage. */
const WORKING_SHARE = 1 / 4;
const WAITING_SHARE = 1 / 8;
/** With the two minutes that a reply's headers may then take, it stays within Claude Code's 300 s. */
const LONGEST_WAIT_MS = 120_000;

export const NO_ROOM: Refusal = {
  kind: 'overloaded',
  message: "The router's memory is taken by other agents' requests. Try again, or run fewer agents at once.",
};

/** One request's share of the room. Claude's own requests take none. */
export interface Place {
  /** Whether this many bytes of an unparsed body may be kept, in all. */
  keep(bytes: number): boolean;
  /** Gives false if there is no room to wait with `bytes`, the wait is too long, or the client leaves. */
  waitForTurn(bytes: number, weight: number, signal: AbortSignal): Promise<boolean>;
}

/** Bytes by holder, up to a limit that only a lone holder may pass. */
class Allowance {
  readonly #held = new Map<Place, number>();
  #total = 0;

  constructor(private readonly limit: number) {}

  take(place: Place, bytes: number): boolean {
    this.giveBack(place);
    if (this.#held.size > 0 && this.#total + bytes > this.limit) return false;
    this.#held.set(place, bytes);
    this.#total += bytes;
    return true;
  }

  giveBack(place: Place): void {
    this.#total -= this.#held.get(place) ?? 0;
    this.#held.delete(place);
  }
}

/** Bounds the memory of agents' requests. Those that do not fit wait unparsed, first come first served. */
export class Room {
  readonly #working: Allowance;
  readonly #waiting: Allowance;
  readonly #queue = new Map<Place, { readonly weight: number; readonly settle: (hasTurn: boolean) => void }>();

  constructor(
    private readonly clock: Clock,
    heapBytes = getHeapStatistics().heap_size_limit,
  ) {
    this.#working = new Allowance(heapBytes * WORKING_SHARE);
    this.#waiting = new Allowance(heapBytes * WAITING_SHARE);
  }

  /** Whatever `work` takes is given back when it ends. */
  async visit<A>(work: (place: Place) => Promise<A>): Promise<A> {
    const place: Place = {
      keep: (bytes) => this.#waiting.take(place, bytes),
      waitForTurn: (bytes, weight, signal) => this.#waitForTurn(place, bytes, weight, signal),
    };
    try {
      return await work(place);
    } finally {
      this.#waiting.giveBack(place);
      this.#working.giveBack(place);
      this.#admitNext();
    }
  }

  async #waitForTurn(place: Place, bytes: number, weight: number, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#queue.size === 0 && this.#begin(place, weight)) return true;
    if (!place.keep(bytes)) return false;
    return new Promise((resolve) => {
      const settle = (hasTurn: boolean): void => {
        cancelTimer();
        this.#queue.delete(place);
        resolve(hasTurn);
      };
      const cancelTimer = this.clock.after(LONGEST_WAIT_MS, () => settle(false));
      signal.addEventListener('abort', () => settle(false));
      this.#queue.set(place, { weight, settle });
    });
  }

  #begin(place: Place, weight: number): boolean {
    const fits = this.#working.take(place, weight);
    if (fits) this.#waiting.giveBack(place);
    return fits;
  }

  #admitNext(): void {
    for (const [place, { weight, settle }] of this.#queue) {
      if (!this.#begin(place, weight)) return;
      settle(true);
    }
  }
}
