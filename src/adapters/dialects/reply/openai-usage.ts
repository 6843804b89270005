// OpenAI's two dialects count the cache inside the prompt, and reasoning inside the output. Gateways that translate
// other vendors' counts give them other names, and leave some outside.
import type { Usage } from '../../../ports/index.js';
import { fieldsOf } from '../../system/outside-data.js';
import { usageOf } from '../../system/token-counts.js';
import { firstCount } from './charges.js';

/** Some gateways estimate reasoning with another tokenizer, so a little more than the output may still be inside it. */
const ESTIMATE_MARGIN = 1.5;

type Fields = Record<string, unknown>;

/** The parts whose names differ between the two dialects. */
interface Reported {
  readonly prompt: number;
  readonly output: number;
  readonly promptDetails: unknown;
  readonly outputDetails: unknown;
}

const readsIn = (usage: Fields, details: Fields): number =>
  firstCount(
    details.cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.cached_tokens,
    usage.num_cached_tokens,
    usage.cache_read_input_tokens,
  );

const writesIn = (usage: Fields, details: Fields): number =>
  firstCount(
    details.cache_write_tokens,
    details.cache_creation_tokens,
    details.cache_creation_input_tokens,
    details.cached_creation_tokens,
    details.caching_tokens,
    usage.cache_creation_input_tokens,
    usage.cache_write_tokens,
  );

const hourWritesIn = (usage: Fields, details: Fields): number =>
  firstCount(
    ...[details.cache_creation_token_details, details.cache_creation, usage.cache_creation].map(
      (byLife) => fieldsOf(byLife).ephemeral_1h_input_tokens,
    ),
    usage.claude_cache_creation_1_h_tokens,
  );

export function openAiUsage(usage: Fields, { prompt, output, promptDetails, outputDetails }: Reported): Usage {
  const details = fieldsOf(promptDetails);
  const hourCacheWrite = hourWritesIn(usage, details);
  const [read, cacheWrite] = [readsIn(usage, details), Math.max(writesIn(usage, details), hourCacheWrite)];
  const reasoning = firstCount(fieldsOf(outputDetails).reasoning_tokens);
  /** What the total has beyond the prompt and the output is the cache's, or else reasoning. */
  const surplus = Math.max(0, firstCount(usage.total_tokens) - prompt - output);
  const isSurplus = (tokens: number): boolean => tokens > 0 && surplus === tokens && surplus !== reasoning;

  const isReadOutside = read > prompt || isSurplus(read + cacheWrite);
  const isTooMuch = read + cacheWrite > prompt;
  // OpenRouter counts tokens that were written and then read, as Gemini's are, under both names.
  const overlaps = !isReadOutside && isTooMuch && cacheWrite <= Math.min(read, firstCount(details.cache_write_tokens));
  const isWriteOutside = isReadOutside || isSurplus(cacheWrite) || (isTooMuch && !overlaps);
  const cacheRead = overlaps ? read - cacheWrite : read;

  const inTotal = isReadOutside || isSurplus(cacheWrite) ? 0 : surplus;
  const thought = reasoning || firstCount(usage.reasoning_tokens);
  const uncounted = inTotal || (thought > output * ESTIMATE_MARGIN ? thought : 0);
  return usageOf({
    input: prompt - (isReadOutside ? 0 : cacheRead) - (isWriteOutside ? 0 : cacheWrite),
    cacheRead,
    cacheWrite,
    hourCacheWrite,
    output: output + uncounted,
    reasoning: reasoning || uncounted,
  });
}
