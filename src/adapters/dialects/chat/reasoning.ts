import * as t from 'io-ts';
import type { Json, JsonObject, ThinkingBlock } from '../../../ports/index.js';
import { parseJson } from '../../system/outside-data.js';
import { isObject } from '../json.js';
import type { Attempt } from '../request/attempt.js';
import type { AssistantTurn } from '../request/history.js';

export interface ReasoningFields {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_text?: string;
  reasoning_opaque?: string;
  reasoning_details?: JsonObject[];
}

export interface ThinkingPart {
  type: 'thinking';
  thinking: { type: 'text'; text: string }[];
}

const ReasoningField = t.keyof({ reasoning_content: null, reasoning: null, reasoning_text: null, content: null });
export type ReasoningField = t.TypeOf<typeof ReasoningField>;

/** What a thinking block's signature holds. */
export interface ChatState {
  /** Where the block's text came from. */
  readonly field?: ReasoningField;
  /** OpenRouter's `reasoning_details`. */
  readonly details?: readonly JsonObject[];
  /** Copilot's `reasoning_opaque`. */
  readonly opaque?: string;
  /** The `extra_content` of the next call, in which Google's chat endpoint puts a thought signature. */
  readonly callExtra?: Json;
}

const State = t.partial({ field: ReasoningField, opaque: t.string, details: t.array(t.UnknownRecord) });

export function readState({ signature }: ThinkingBlock): ChatState {
  const state = signature ? parseJson(signature) : undefined;
  return isObject(state) && State.is(state) ? state : {};
}

const TEXT_KEYS = new Map<unknown, string>([
  ['reasoning.text', 'text'],
  ['reasoning.summary', 'summary'],
]);

export function textOfDetail(detail: JsonObject): string {
  const text = detail[TEXT_KEYS.get(detail.type) ?? ''];
  return typeof text === 'string' ? text : '';
}

/** Joins a streamed piece to the entry that it continues. Encrypted entries stay apart, and a signature ends one. */
export function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  const key = TEXT_KEYS.get(piece.type);
  const continues =
    key && last && last.type === piece.type && last.index === piece.index && !(last.signature && textOfDetail(piece));
  if (!continues) return void details.push(piece);
  const news = Object.fromEntries(Object.entries(piece).filter(([, value]) => value));
  details[details.length - 1] = { ...last, ...news, [key]: textOfDetail(last) + textOfDetail(piece) };
}

/** Claude and Gemini refuse reasoning text that lost its signature. */
const isUnsigned = ({ type, format, signature }: JsonObject): boolean =>
  type === 'reasoning.text' &&
  !signature &&
  typeof format === 'string' &&
  /^(anthropic-claude|google-gemini)/.test(format);

/** A turn's own reasoning, in the form that its model wants it back. */
export function replayedReasoning(
  { blocks }: AssistantTurn,
  { quirks, optional }: Attempt,
): { fields?: ReasoningFields; part?: ThinkingPart } {
  const details: JsonObject[] = [];
  let text = '';
  let opaque: string | undefined;
  let source: ReasoningField | undefined;
  for (const block of blocks) {
    if (block.type !== 'thinking') continue;
    const state = readState(block);
    text += block.thinking;
    source ??= state.field;
    opaque ??= state.opaque;
    for (const detail of state.details ?? []) addDetail(details, detail);
  }
  // Copilot takes the text only beside its seal.
  if (quirks.reasoningField === 'reasoning_text')
    return opaque ? { fields: { reasoning_text: text || undefined, reasoning_opaque: opaque } } : {};
  const signed = details.filter((detail) => !isUnsigned(detail));
  const reasoning_details = optional('reasoning_details', signed.length > 0 ? signed : undefined);
  if (details.length > 0 && !quirks.needsReasoning) return { fields: { reasoning_details } };
  if (!text && !quirks.needsReasoning) return {};
  const field = quirks.reasoningField ?? (quirks.needsReasoning ? undefined : source) ?? 'reasoning_content';
  if (field === 'content') return { part: { type: 'thinking', thinking: [{ type: 'text', text }] } };
  // A host that renames the model's field, as Ollama does, reads only its own. A relay passes on only the model's.
  const isRenamed = !quirks.reasoningField && source === 'reasoning' && field !== source && details.length === 0;
  const renamed = isRenamed && { reasoning: optional('reasoning', text) };
  return { fields: { [field]: optional(field, text), ...renamed, reasoning_details } };
}
