import * as t from 'io-ts';
import type {
  ResponseFunctionToolCall,
  ResponseOutputMessage,
  ResponseReasoningItem,
  ResponseTextDeltaEvent,
  ResponseUsage,
} from 'openai/resources/responses/responses';
import type { Usage } from '../../../ports/index.js';
import { fieldsOf, orNull } from '../../system/outside-data.js';
import { Count, firstCount } from '../reply/charges.js';
import { openAiUsage } from '../reply/openai-usage.js';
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
    action: orNull(
      t.partial({ type: Text, query: Text, queries: orNull(t.array(t.string)), sources: orNull(t.array(Link)) }),
    ),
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
  tool_usage: t.unknown,
});
export type FinalResponse = t.TypeOf<typeof FinalResponse>;

export const FinalEvent = t.type({ response: FinalResponse });

const ResponsesUsage = t.partial({
  input_tokens: Count,
  output_tokens: Count,
  input_tokens_details: t.unknown,
  output_tokens_details: t.unknown,
});

export function readUsage(reported: unknown): Usage | undefined {
  if (!ResponsesUsage.is(reported)) return undefined;
  const usage: Admitting<t.TypeOf<typeof ResponsesUsage>, ResponseUsage> = reported;
  return openAiUsage(usage, {
    prompt: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    promptDetails: usage.input_tokens_details,
    outputDetails: usage.output_tokens_details,
  });
}

/** Opening a page, or looking through one, has no fee. */
const isBilledSearch = ({ type, status, action }: Item): boolean =>
  type === 'web_search_call' && status !== 'failed' && (action?.type ?? 'search') === 'search';

/** The provider's own count where it gives one. The final event may list no items. */
export function searchesOf(final: FinalResponse | undefined, streamed: readonly Item[]): number {
  const { num_requests } = fieldsOf(fieldsOf(final?.tool_usage).web_search);
  return firstCount(num_requests, (final?.output?.length ? final.output : streamed).filter(isBilledSearch).length);
}
