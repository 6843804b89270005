import type { MessageDeltaUsage } from '@anthropic-ai/sdk/resources/messages';
import * as t from 'io-ts';
import type { JsonObject, Usage } from '../../ports/index.js';
import { fieldsOf, orNull } from '../system/outside-data.js';
import { usageOf } from '../system/token-counts.js';
import { isObject } from './json.js';
import { Count, firstCount } from './reply/charges.js';
import type { Admitting } from './reply/shape.js';

const AnthropicUsage = t.partial({
  input_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  cache_creation: t.unknown,
  output_tokens: Count,
  output_tokens_details: orNull(t.partial({ thinking_tokens: Count })),
});

export function readUsage(reported: unknown): Usage | undefined {
  if (!AnthropicUsage.is(reported)) return undefined;
  const usage: Admitting<t.TypeOf<typeof AnthropicUsage>, MessageDeltaUsage> = reported;
  const byLife = fieldsOf(usage.cache_creation);
  const hourCacheWrite = firstCount(byLife.ephemeral_1h_input_tokens);
  return usageOf({
    input: usage.input_tokens,
    cacheRead: usage.cache_read_input_tokens,
    cacheWrite: usage.cache_creation_input_tokens || hourCacheWrite + firstCount(byLife.ephemeral_5m_input_tokens),
    hourCacheWrite,
    output: usage.output_tokens,
    reasoning: usage.output_tokens_details?.thinking_tokens,
  });
}

/** A later count replaces an earlier one, but gateways fill the fields that they do not repeat with zeros. */
export function withLaterCounts(earlier: JsonObject, later: unknown): JsonObject {
  if (!isObject(later)) return earlier;
  const counts = (value: unknown): boolean => (isObject(value) ? Object.values(value).some(Boolean) : Boolean(value));
  const news = Object.entries(later).filter(([field, value]) => counts(value) || !(field in earlier));
  return { ...earlier, ...Object.fromEntries(news) };
}
