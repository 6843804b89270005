import type { Usage } from '../../ports/index.js';

type Counts = { readonly [Kind in keyof Usage]?: number | null };

export function usageOf(counts: Counts): Usage {
  const output = counts.output ?? 0;
  const hourCacheWrite = Math.min(counts.hourCacheWrite ?? 0, counts.cacheWrite ?? 0);
  return {
    input: counts.input ?? 0,
    cacheRead: counts.cacheRead ?? 0,
    cacheWrite: counts.cacheWrite ?? 0,
    ...(hourCacheWrite > 0 && { hourCacheWrite }),
    output,
    reasoning: Math.min(counts.reasoning ?? 0, output),
  };
}

/** For the dialects whose input count includes the cache's. One that is smaller than the cache's plainly does not. */
export function usageWithCacheInside(counts: Counts): Usage {
  const usage = usageOf(counts);
  const uncached = usage.input - usage.cacheRead - usage.cacheWrite;
  return uncached < 0 ? usage : { ...usage, input: uncached };
}
