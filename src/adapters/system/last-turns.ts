import { RecentMap } from '../../domain/routing/recent-map.js';

const MOST_BYTES = 32 * 2 ** 20;
const MOST_CONVERSATIONS = 256;
/** An agent that has been silent for this long has probably finished, and its memory is given back. */
const IDLE_MS = 120_000;

/**
 * What was worked out for each conversation's last request, most of which its next one repeats. A key is only a guess
 * at what will fit: nothing is used again before it has been compared.
 */
export class LastTurns<Turn extends { readonly memoryBytes: number }> extends RecentMap<string, Turn> {
  readonly #timers = new Map<string, NodeJS.Timeout>();

  constructor(mostBytes = MOST_BYTES) {
    super(mostBytes, ({ memoryBytes }) => Math.max(Math.ceil(memoryBytes), Math.ceil(mostBytes / MOST_CONVERSATIONS)));
  }

  override set(conversation: string, turn: Turn): this {
    if (super.set(conversation, turn).has(conversation))
      this.#timers.set(conversation, setTimeout(() => this.delete(conversation), IDLE_MS).unref());
    return this;
  }

  override delete(conversation: string): boolean {
    clearTimeout(this.#timers.get(conversation));
    this.#timers.delete(conversation);
    return super.delete(conversation);
  }
}
