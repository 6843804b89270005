import * as t from 'io-ts';
import type {
  ResponseFunctionToolCall,
  ResponseOutputMessage,
  ResponseReasoningItem,
  ResponseTextDeltaEvent,
  ResponseUsage,
} from 'openai/resources/responses/responses';
import type { Usage } from '../../../ports/index.js';
import { orNull } from '../../system/outside-data.js';
import { usageWithCacheInside } from '../../system/token-counts.js';
import { Count } from '../reply/charges.js';
import { Text, type Admitting } from '../reply/shape.js';

export const Typed = t.type({ type: t.string });

const Link = t.partial({ type: Text, url: Text, title: Text });
export type Link = t.TypeOf<typeof Link>;

const Parts = orNull(t.array(t.partial({ text: Text, refusal: Text, annotations: orNull(t.array(Link)) })));

const Item = t.intersection([
  Typed,
  t.partial({
    id: Text,
    status: Text,
    phase: Text,
    content: Parts,
    summary: Parts,
    encrypted_content: Text,
    call_id: Text,
    name: Text,
    arguments: t.unknown,
    action: orNull(t.partial({ query: Text, queries: orNull(t.array(t.string)), sources: orNull(t.array(Link)) })),
  }),
]);
export type Item = Admitting<
  t.TypeOf<typeof Item>,
  ResponseOutputMessage | ResponseFunctionToolCall | ResponseReasoningItem
>;

export const ItemEvent = t.intersection([t.type({ item: Item }), t.partial({ output_index: t.number })]);

/** An event about part of an item. */
export const Piece = t.partial({
  output_index: t.number,
  item_id: Text,
  summary_index: t.number,
  delta: t.string,
  arguments: t.string,
  annotation: Link,
});
export type Piece = Admitting<t.TypeOf<typeof Piece>, ResponseTextDeltaEvent>;

export const FinalResponse = t.partial({
  status: Text,
  output: orNull(t.array(Item)),
  incomplete_details: orNull(t.partial({ reason: Text })),
  error: t.unknown,
  usage: t.unknown,
});
export type FinalResponse = t.TypeOf<typeof FinalResponse>;

export const FinalEvent = t.type({ response: FinalResponse });

const ResponsesUsage = t.partial({
  input_tokens: Count,
  output_tokens: Count,
  input_tokens_details: orNull(t.partial({ cached_tokens: Count, cache_write_tokens: Count })),
  output_tokens_details: orNull(t.partial({ reasoning_tokens: Count })),
});

export function readUsage(reported: unknown): Usage | undefined {
  if (!ResponsesUsage.is(reported)) return undefined;
  const usage: Admitting<t.TypeOf<typeof ResponsesUsage>, ResponseUsage> = reported;
  return usageWithCacheInside({
    input: usage.input_tokens,
    cacheRead: usage.input_tokens_details?.cached_tokens,
    cacheWrite: usage.input_tokens_details?.cache_write_tokens,
    output: usage.output_tokens,
    reasoning: usage.output_tokens_details?.reasoning_tokens,
  });
}
