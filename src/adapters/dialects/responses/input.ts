import * as t from 'io-ts';
import type {
  EasyInputMessage,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputText,
  ResponseReasoningItem,
} from 'openai/resources/responses/responses';
import type { Block } from '../../../ports/index.js';
import { parseJson } from '../../system/outside-data.js';
import type { Attempt } from '../request/attempt.js';
import { fileNameOf, isMedia, joinText, urlOf } from '../request/content.js';
import { historyFor, resultText, type AssistantTurn, type Result, type UserTurn } from '../request/history.js';

type ReasoningItem = Omit<ResponseReasoningItem, 'id'>;
interface AssistantItem extends Pick<EasyInputMessage, 'type' | 'role'> {
  content: Omit<ResponseOutputText, 'logprobs'>[];
  phase?: string;
}

/** No item has an id: with nothing stored, an id only makes the gateway look for the item's partner. */
export type InputItem = ResponseInputItem | ReasoningItem | AssistantItem;

const textsOf = <Type extends string>(type: Type): t.Type<{ type: Type; text: string }[]> =>
  t.array(t.type({ type: t.literal(type), text: t.string }));

/** What a thinking block's signature holds. */
const State = t.partial({
  reasoning: t.intersection([
    t.type({ summary: textsOf('summary_text') }),
    t.partial({ content: textsOf('reasoning_text'), encrypted_content: t.string }),
  ]),
  /** Of the next message. */
  phase: t.string,
  /** It was learnt too late to be written in its place: reasoning goes first, and a phase to the message before. */
  isLate: t.boolean,
});
export type ResponsesState = t.TypeOf<typeof State>;

function contentPart(block: Block): ResponseInputContent {
  if (!isMedia(block)) return { type: 'input_text', text: joinText([block]) };
  const url = urlOf(block);
  if (block.type === 'image') return { type: 'input_image', image_url: url, detail: 'auto' };
  return block.source.type === 'url'
    ? { type: 'input_file', file_url: url }
    : { type: 'input_file', filename: fileNameOf(block), file_data: url };
}

function outputItem(result: Result): InputItem {
  const media = result.content.filter(isMedia);
  const text = resultText(result);
  const output = media.length > 0 ? [{ type: 'input_text' as const, text }, ...media.map(contentPart)] : text;
  return { type: 'function_call_output', call_id: result.call.id, output };
}

function userItems({ results, blocks }: UserTurn): InputItem[] {
  const items = results.map(outputItem);
  if (blocks.length > 0) items.push({ type: 'message', role: 'user', content: blocks.map(contentPart) });
  return items;
}

function assistantItems({ blocks }: AssistantTurn): InputItem[] {
  const items: InputItem[] = [];
  const lateReasoning: InputItem[] = [];
  let message: AssistantItem | undefined;
  let phase: string | undefined;
  for (const block of blocks) {
    if (block.type === 'text') {
      message = {
        type: 'message',
        role: 'assistant',
        content: [{ type: 'output_text', text: block.text, annotations: [] }],
        phase,
      };
      items.push(message);
      phase = undefined;
    } else if (block.type === 'tool_use') {
      items.push({
        type: 'function_call',
        call_id: block.id,
        name: block.name,
        arguments: JSON.stringify(block.input),
      });
    } else if (block.type === 'thinking') {
      const state: unknown = parseJson(block.signature || '{}');
      if (!State.is(state)) continue;
      if (state.reasoning) (state.isLate ? lateReasoning : items).push({ type: 'reasoning', ...state.reasoning });
      else if (!state.isLate) phase = state.phase;
      else if (message) message.phase = state.phase;
    }
  }
  return [...lateReasoning, ...items];
}

/** The system prompt is a first item: newer models put `instructions` after the input, where it defeats the cache. */
export function inputItems(attempt: Attempt, instructions: string): InputItem[] {
  const role = attempt.quirks.takesDeveloperRole ? 'developer' : 'system';
  const items: InputItem[] = instructions
    ? [{ type: 'message', role, content: [{ type: 'input_text', text: instructions }] }]
    : [];
  for (const turn of historyFor(attempt))
    items.push(...(turn.role === 'user' ? userItems(turn) : assistantItems(turn)));
  return items;
}
