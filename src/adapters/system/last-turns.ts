import { LRUCache } from 'lru-cache';

const MOST_BYTES = 32 * 2 ** 20;
const MOST_CONVERSATIONS = 256;
/** An agent that has been silent for this long has probably finished, and its memory is given back. */
const IDLE_MS = 120_000;

/**
 * What was worked out for each conversation's last request, most of which its next one repeats. A key is only a guess
 * at what will fit: nothing is used again before it has been compared.
 */
export const lastTurns = <Turn extends { readonly memoryBytes: number }>(
  mostBytes = MOST_BYTES,
): LRUCache<string, Turn> =>
  new LRUCache({
    max: MOST_CONVERSATIONS,
    maxSize: mostBytes,
    sizeCalculation: ({ memoryBytes }) => memoryBytes,
    ttl: IDLE_MS,
    ttlAutopurge: true,
  });
