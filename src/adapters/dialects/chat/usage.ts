import * as t from 'io-ts';
import type { CompletionUsage } from 'openai/resources/completions';
import type { Usage } from '../../../ports/index.js';
import { orNull } from '../../system/outside-data.js';
import { usageWithCacheInside } from '../../system/token-counts.js';
import { Count } from '../reply/charges.js';
import type { Admitting } from '../reply/shape.js';

const ChatUsage = t.partial({
  prompt_tokens: Count,
  completion_tokens: Count,
  total_tokens: Count,
  prompt_tokens_details: orNull(t.partial({ cached_tokens: Count, cache_write_tokens: Count })),
  completion_tokens_details: orNull(t.partial({ reasoning_tokens: Count })),
  prompt_cache_hit_tokens: Count,
  cached_tokens: Count,
  num_cached_tokens: Count,
});

export function readUsage(reported: unknown): Usage | undefined {
  if (!ChatUsage.is(reported)) return undefined;
  const usage: Admitting<t.TypeOf<typeof ChatUsage>, CompletionUsage> = reported;
  const { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: cache } = usage;
  if (input == null || output == null) return undefined;
  const cacheRead =
    cache?.cached_tokens || usage.prompt_cache_hit_tokens || usage.cached_tokens || usage.num_cached_tokens || 0;
  // xAI and Google count reasoning in the total, but not in the completion.
  const uncounted = cacheRead > input ? 0 : Math.max(0, (usage.total_tokens ?? 0) - input - output);
  return usageWithCacheInside({
    input,
    cacheRead,
    cacheWrite: cache?.cache_write_tokens,
    output: output + uncounted,
    reasoning: usage.completion_tokens_details?.reasoning_tokens ?? uncounted,
  });
}
