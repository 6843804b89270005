import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionFunctionTool,
  ChatCompletionToolChoiceOption,
} from 'openai/resources/chat/completions';
import type { Quirks } from '../../../domain/known/quirks.js';
import type { Level } from '../../../ports/index.js';
import type { WireRequest } from '../dialect.js';
import { bearer, type Attempt } from '../request/attempt.js';
import { instructionsFor, replySchemaOf, searchToolOf } from '../request/instructions.js';
import { templateFields, type TemplateFields } from '../request/template.js';
import { functionTools, parallelCallsFor, toolChoiceFor } from '../request/tools.js';
import { chatMessages, type ChatMessage } from './messages.js';

interface SearchTool {
  type: 'openrouter:web_search';
  parameters: { allowed_domains?: readonly string[]; excluded_domains?: readonly string[] };
}

interface ChatRequest extends Omit<ChatCompletionCreateParamsStreaming, 'messages' | 'tools'>, TemplateFields {
  messages: ChatMessage[];
  tools?: (ChatCompletionFunctionTool | SearchTool)[];
  reasoning?: { effort: Level };
  thinking?: { type: 'enabled' | 'disabled'; clear_thinking?: false };
}

const MOST_STOP_SEQUENCES = 4;

function effortFields(level: Level | undefined, { effortField }: Quirks): Partial<ChatRequest> {
  if (!level) return {};
  if (effortField === 'reasoning-object') return { reasoning: { effort: level } };
  if (effortField !== 'effort' && level === 'none') return { thinking: { type: 'disabled' } };
  return effortField === 'on-or-off' ? { thinking: { type: 'enabled' } } : { reasoning_effort: level };
}

function keptReasoning({ level, quirks, optional }: Attempt): Partial<ChatRequest> {
  const thinks = level !== 'none' && quirks.levels?.length !== 0;
  const isAsked = quirks.clearsReasoning && thinks && optional('clear_thinking', true) && optional('thinking', true);
  return isAsked ? { thinking: { type: 'enabled', clear_thinking: false } } : {};
}

function toolsFor(attempt: Attempt): ChatRequest['tools'] {
  const tools: ChatRequest['tools'] = functionTools(attempt).map((tool) => ({ type: 'function', function: tool }));
  const search = searchToolOf(attempt.request);
  if (search && attempt.quirks.searches) {
    const parameters = {
      ...(search.allowed_domains?.length && { allowed_domains: search.allowed_domains }),
      ...(search.blocked_domains?.length && { excluded_domains: search.blocked_domains }),
    };
    tools.push({ type: 'openrouter:web_search', parameters });
  }
  return tools.length > 0 ? tools : undefined;
}

function choiceFor(attempt: Attempt): ChatCompletionToolChoiceOption | undefined {
  const choice = toolChoiceFor(attempt);
  if (choice?.type === 'tool') return { type: 'function', function: { name: choice.name } };
  return choice?.type === 'any' ? 'required' : choice?.type;
}

function formatFor(attempt: Attempt): ChatRequest['response_format'] {
  const schema = replySchemaOf(attempt);
  if (!schema) return undefined;
  return attempt.quirks.takesJsonSchema
    ? { type: 'json_schema', json_schema: { name: 'reply', schema } }
    : { type: 'json_object' };
}

export function encodeRequest(attempt: Attempt): WireRequest {
  const { request, target, quirks, optional } = attempt;
  const format = optional('response_format', formatFor(attempt));
  const instructions = instructionsFor(attempt, format?.type === 'json_schema' ? undefined : replySchemaOf(attempt));
  const stop = request.stop_sequences?.length ? request.stop_sequences.slice(0, MOST_STOP_SEQUENCES) : undefined;
  const body: ChatRequest = {
    model: target.modelId,
    tools: toolsFor(attempt),
    messages: chatMessages(attempt, instructions),
    tool_choice: choiceFor(attempt),
    parallel_tool_calls: parallelCallsFor(attempt),
    response_format: format,
    [quirks.capField]: attempt.maxTokens,
    temperature: optional('temperature', request.temperature),
    top_p: optional('top_p', request.top_p),
    stop: optional('stop', stop),
    ...effortFields(attempt.level, quirks),
    ...templateFields(attempt),
    ...keptReasoning(attempt),
    prompt_cache_key: optional('prompt_cache_key', quirks.takesCacheKey ? attempt.cacheKey : undefined),
    stream: true,
    stream_options: optional('stream_options', { include_usage: true }),
  };
  return { url: `${target.baseUrl}/chat/completions`, headers: bearer(attempt), body };
}
