import type { GenerateContentResponse, GenerateContentResponseUsageMetadata } from '@google/genai';
import * as t from 'io-ts';
import type { Usage } from '../../../ports/index.js';
import { orNull } from '../../system/outside-data.js';
import { usageWithCacheInside } from '../../system/token-counts.js';
import { Count } from '../reply/charges.js';
import { Text, type Admitting } from '../reply/shape.js';

const Part = t.partial({
  text: Text,
  thought: orNull(t.boolean),
  thoughtSignature: Text,
  functionCall: orNull(t.partial({ id: Text, name: Text, args: t.unknown })),
});
export type Part = t.TypeOf<typeof Part>;

const Grounding = t.partial({
  webSearchQueries: orNull(t.array(t.string)),
  groundingChunks: orNull(t.array(t.partial({ web: orNull(t.partial({ uri: Text, title: Text, domain: Text })) }))),
});
export type Grounding = t.TypeOf<typeof Grounding>;

export const Chunk = t.partial({
  candidates: orNull(
    t.array(
      t.partial({
        content: orNull(t.partial({ parts: orNull(t.array(Part)) })),
        finishReason: Text,
        safetyRatings: orNull(t.array(t.partial({ blocked: orNull(t.boolean) }))),
        groundingMetadata: orNull(Grounding),
      }),
    ),
  ),
  promptFeedback: orNull(t.partial({ blockReason: Text })),
  usageMetadata: t.unknown,
});
export type Chunk = Admitting<t.TypeOf<typeof Chunk>, GenerateContentResponse>;

const GeminiUsage = t.partial({
  promptTokenCount: Count,
  cachedContentTokenCount: Count,
  candidatesTokenCount: Count,
  thoughtsTokenCount: Count,
});

export function readUsage(reported: unknown): Usage | undefined {
  if (!GeminiUsage.is(reported)) return undefined;
  const usage: Admitting<t.TypeOf<typeof GeminiUsage>, GenerateContentResponseUsageMetadata> = reported;
  return usageWithCacheInside({
    input: usage.promptTokenCount,
    cacheRead: usage.cachedContentTokenCount,
    output: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
    reasoning: usage.thoughtsTokenCount,
  });
}
