import type {
  ChatCompletionContentPart,
  ChatCompletionMessageFunctionToolCall,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { takes } from '../../../domain/routing/steps.js';
import type { Block, Json, MediaBlock } from '../../../ports/index.js';
import { UNSIGNED_CALL } from '../provider-state.js';
import type { Attempt } from '../request/attempt.js';
import { fileNameOf, isMedia, joinText, leftOut, urlOf } from '../request/content.js';
import { historyFor, mediaOfResults, resultText, type AssistantTurn, type UserTurn } from '../request/history.js';
import { readState, replayedReasoning, type ReasoningFields, type ThinkingPart } from './reasoning.js';

type Part = (ChatCompletionContentPart | ThinkingPart | { type: 'document_url'; document_url: string }) & {
  cache_control?: { type: 'ephemeral' };
};
type Call = ChatCompletionMessageFunctionToolCall & { extra_content?: Json };

export interface ChatMessage extends ReasoningFields {
  role: ChatCompletionMessageParam['role'];
  content: string | Part[] | null;
  tool_calls?: Call[];
  tool_call_id?: string;
}

function mediaPart(block: MediaBlock, { quirks }: Attempt): Part {
  const url = urlOf(block);
  if (block.type === 'image') return { type: 'image_url', image_url: { url } };
  if (quirks.pdfPart === 'document_url') return { type: 'document_url', document_url: url };
  if (block.source.type === 'url')
    return { type: 'text', text: leftOut(`The PDF at ${url}`, 'this model cannot fetch it').text };
  return { type: 'file', file: { filename: fileNameOf(block), file_data: url } };
}

function userContent(blocks: readonly Block[], attempt: Attempt): ChatMessage['content'] {
  if (!blocks.some(isMedia)) return joinText(blocks);
  return blocks.map((block) =>
    isMedia(block) ? mediaPart(block, attempt) : { type: 'text', text: joinText([block]) },
  );
}

function userMessages({ results, blocks }: UserTurn, attempt: Attempt): ChatMessage[] {
  const messages = results.map((result): ChatMessage => ({
    role: 'tool',
    tool_call_id: result.call.id,
    content: resultText(result),
  }));
  // A tool message holds only text, and nothing may come between the results of one step.
  const said = [...mediaOfResults(results), ...blocks];
  if (said.length === 0) return messages;
  if (attempt.quirks.alternatesRoles && results.length > 0) messages.push({ role: 'assistant', content: 'Noted.' });
  messages.push({ role: 'user', content: userContent(said, attempt) });
  return messages;
}

function callsOf({ blocks }: AssistantTurn, { quirks }: Attempt): Call[] {
  const calls: Call[] = [];
  let extra_content: Json | undefined;
  for (const block of blocks) {
    if (block.type === 'thinking') extra_content = readState(block).callExtra ?? extra_content;
    if (block.type !== 'tool_use') continue;
    if (quirks.needsSignature && calls.length === 0) extra_content ??= { google: { thought_signature: UNSIGNED_CALL } };
    calls.push({
      id: block.id,
      type: 'function',
      function: { name: block.name, arguments: JSON.stringify(block.input) },
      extra_content,
    });
    extra_content = undefined;
  }
  return calls;
}

function assistantMessage(turn: AssistantTurn, attempt: Attempt): ChatMessage {
  const text = joinText(turn.blocks);
  const calls = callsOf(turn, attempt);
  const { part, fields } = replayedReasoning(turn, attempt);
  const message: ChatMessage = {
    role: 'assistant',
    content: text || (takes(attempt.target.adjustments, 'null-content') ? '' : null),
    tool_calls: calls.length > 0 ? calls : undefined,
    ...fields,
  };
  if (part) message.content = text ? [part, { type: 'text', text }] : [part];
  return message;
}

/** Marks the system prompt, the end of the last request and the end of this one. A marker needs content in parts. */
function markForCache(messages: ChatMessage[]): void {
  for (const message of messages)
    if (message.role !== 'assistant' && typeof message.content === 'string')
      message.content = [{ type: 'text', text: message.content }];
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  for (const message of [messages[0], messages[lastReply - 1], messages.at(-1)]) {
    const part = Array.isArray(message?.content) ? message.content.findLast(({ type }) => type === 'text') : undefined;
    if (part) part.cache_control = { type: 'ephemeral' };
  }
}

export function chatMessages(attempt: Attempt, instructions: string): ChatMessage[] {
  const messages: ChatMessage[] = instructions ? [{ role: 'system', content: instructions }] : [];
  for (const turn of historyFor(attempt)) {
    if (turn.role === 'user') messages.push(...userMessages(turn, attempt));
    else messages.push(assistantMessage(turn, attempt));
  }
  if (attempt.quirks.needsCacheMarkers && attempt.optional('cache_control', true)) markForCache(messages);
  return messages;
}
