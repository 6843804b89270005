import { getHeapStatistics } from 'node:v8';
import type { Refusal } from '../../domain/routing/refusal.js';
import type { Clock } from '../../ports/index.js';

/** The rest of the heap is for Claude's own traffic, for the one body being parsed, and for garbage. */
const WORKING_SHARE = 1 / 4;
const WAITING_SHARE = 1 / 8;
/** With the two minutes that a reply's headers may then take, it stays within Claude Code's 300 s. */
const LONGEST_WAIT_MS = 120_000;

export const MEMORY_FULL: Refusal = {
  kind: 'overloaded',
  message: "The router's memory is taken by other agents' requests. Try again, or run fewer agents at once.",
};

/** One request's share of the memory. Claude's own requests take none. */
export interface MemoryShare {
  /** Whether this many bytes of an unparsed body may be kept, in all. */
  keep(bytes: number): boolean;
  /** Gives false if `bytes` cannot be kept while it waits, the wait is too long, or the client leaves. */
  waitForTurn(bytes: number, neededBytes: number, signal: AbortSignal): Promise<boolean>;
}

/** Bytes by holder, up to a limit that only a lone holder may pass. */
class Allowance {
  readonly #held = new Map<MemoryShare, number>();
  #total = 0;

  constructor(private readonly limit: number) {}

  take(share: MemoryShare, bytes: number): boolean {
    this.giveBack(share);
    if (this.#held.size > 0 && this.#total + bytes > this.limit) return false;
    this.#held.set(share, bytes);
    this.#total += bytes;
    return true;
  }

  giveBack(share: MemoryShare): void {
    this.#total -= this.#held.get(share) ?? 0;
    this.#held.delete(share);
  }
}

/** Bounds the memory of agents' requests. Those that do not fit wait unparsed, first come first served. */
export class MemoryLimit {
  readonly #working: Allowance;
  readonly #waiting: Allowance;
  readonly #queue = new Map<
    MemoryShare,
    { readonly neededBytes: number; readonly settle: (hasTurn: boolean) => void }
  >();

  constructor(
    private readonly clock: Clock,
    heapBytes = getHeapStatistics().heap_size_limit,
  ) {
    this.#working = new Allowance(heapBytes * WORKING_SHARE);
    this.#waiting = new Allowance(heapBytes * WAITING_SHARE);
  }

  /** Whatever `work` takes is given back when it ends. */
  async withShare<A>(work: (share: MemoryShare) => Promise<A>): Promise<A> {
    const share: MemoryShare = {
      keep: (bytes) => this.#waiting.take(share, bytes),
      waitForTurn: (bytes, neededBytes, signal) => this.#waitForTurn(share, bytes, neededBytes, signal),
    };
    try {
      return await work(share);
    } finally {
      this.#waiting.giveBack(share);
      this.#working.giveBack(share);
      this.#admitNext();
    }
  }

  async #waitForTurn(share: MemoryShare, bytes: number, neededBytes: number, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#queue.size === 0 && this.#begin(share, neededBytes)) return true;
    if (!share.keep(bytes)) return false;
    return new Promise((resolve) => {
      const settle = (hasTurn: boolean): void => {
        cancelTimer();
        this.#queue.delete(share);
        resolve(hasTurn);
      };
      const cancelTimer = this.clock.after(LONGEST_WAIT_MS, () => settle(false));
      signal.addEventListener('abort', () => settle(false));
      this.#queue.set(share, { neededBytes, settle });
    });
  }

  #begin(share: MemoryShare, neededBytes: number): boolean {
    const fits = this.#working.take(share, neededBytes);
    if (fits) this.#waiting.giveBack(share);
    return fits;
  }

  #admitNext(): void {
    for (const [share, { neededBytes, settle }] of this.#queue) {
      if (!this.#begin(share, neededBytes)) return;
      settle(true);
    }
  }
}
