import * as t from 'io-ts';
import type { ChatCompletionChunk } from 'openai/resources/chat/completions';
import { orNull } from '../../system/outside-data.js';
import { sparse, Text, type Admitting } from '../reply/shape.js';

const CalledFunction = t.partial({ name: Text, arguments: t.union([t.string, t.UnknownRecord, t.null]) });

const CallPiece = t.partial({
  index: orNull(t.number),
  id: t.union([t.string, t.number, t.null]),
  function: orNull(CalledFunction),
  extra_content: t.unknown,
});
export type CallPiece = t.TypeOf<typeof CallPiece>;

const ContentPart = t.partial({
  text: Text,
  thinking: t.union([t.string, t.array(t.partial({ text: Text })), t.null]),
});
export type ContentPart = t.TypeOf<typeof ContentPart>;

const Annotation = t.partial({
  url_citation: orNull(t.intersection([t.type({ url: t.string }), t.partial({ title: Text })])),
});

const Delta = sparse({
  content: t.union([t.string, t.null, t.array(ContentPart)]),
  refusal: Text,
  reasoning_content: Text,
  reasoning: Text,
  reasoning_text: Text,
  reasoning_opaque: Text,
  reasoning_details: orNull(t.array(t.UnknownRecord)),
  tool_calls: orNull(t.array(CallPiece)),
  function_call: orNull(CalledFunction),
  annotations: orNull(t.array(Annotation)),
});
export type Delta = t.TypeOf<typeof Delta>;

export const Chunk = sparse({
  choices: orNull(
    t.array(
      sparse({
        delta: orNull(Delta),
        message: orNull(Delta),
        finish_reason: Text,
        native_finish_reason: Text,
        error: t.unknown,
        usage: t.unknown,
      }),
    ),
  ),
  usage: t.unknown,
  cost: t.unknown,
  system_fingerprint: t.unknown,
  x_groq: orNull(t.partial({ usage: t.unknown, error: t.unknown })),
});
export type Chunk = Admitting<t.TypeOf<typeof Chunk>, ChatCompletionChunk>;
