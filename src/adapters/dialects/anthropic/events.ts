import type { Message, RawContentBlockDeltaEvent, RawMessageDeltaEvent } from '@anthropic-ai/sdk/resources/messages';
import * as t from 'io-ts';
import { Text, type Admitting } from '../reply/shape.js';

export const Typed = t.type({ type: t.string });
export const Indexed = t.type({ index: t.number });

const ContentBlock = t.intersection([
  Typed,
  t.partial({ text: Text, thinking: Text, signature: Text, data: Text, id: Text, name: Text, input: t.unknown }),
]);
export type ContentBlock = t.TypeOf<typeof ContentBlock>;

export const BlockStart = t.type({ index: t.number, content_block: ContentBlock });

export const BlockDelta = t.type({
  index: t.number,
  delta: t.intersection([
    Typed,
    t.partial({ text: t.string, thinking: t.string, signature: t.string, partial_json: t.string }),
  ]),
});
export type BlockDelta = Admitting<t.TypeOf<typeof BlockDelta>, RawContentBlockDeltaEvent>;

const Stop = t.partial({ stop_reason: Text, stop_sequence: Text });
const Metered = t.partial({ usage: t.unknown });

export const MessageStart = t.type({ message: Metered });

export const MessageDelta = t.intersection([t.type({ delta: Stop }), Metered]);
export type MessageDelta = Admitting<t.TypeOf<typeof MessageDelta>, RawMessageDeltaEvent>;

export const WholeMessage = t.intersection([t.type({ content: t.array(ContentBlock) }), Stop, Metered]);
export type WholeMessage = Admitting<t.TypeOf<typeof WholeMessage>, Message>;
