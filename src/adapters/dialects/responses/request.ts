import type { ResponseCreateParamsStreaming, ResponseIncludable, Tool } from 'openai/resources/responses/responses';
import type { WireRequest } from '../dialect.js';
import { bearer, type Attempt } from '../request/attempt.js';
import { instructionsFor, replySchemaOf, searchToolOf } from '../request/instructions.js';
import { templateFields, type TemplateFields } from '../request/template.js';
import { functionTools, parallelCallsFor, toolChoiceFor } from '../request/tools.js';
import { inputItems, type InputItem } from './input.js';

type ResponsesRequest = Omit<ResponseCreateParamsStreaming, 'input'> &
  TemplateFields & { input: InputItem[]; max_tool_calls?: number };

const SMALLEST_CAP = 16;

function toolsFor(attempt: Attempt): Tool[] | undefined {
  // Without `strict: false`, every optional argument becomes a required one.
  const tools = functionTools(attempt).map((tool): Tool => ({ type: 'function', ...tool, strict: false }));
  const search = searchToolOf(attempt.request);
  if (search) {
    const filters = search.allowed_domains?.length ? { allowed_domains: [...search.allowed_domains] } : undefined;
    tools.push({ type: 'web_search', filters });
  }
  return tools.length > 0 ? tools : undefined;
}

function choiceFor(attempt: Attempt): ResponsesRequest['tool_choice'] {
  const choice = toolChoiceFor(attempt);
  if (choice?.type === 'tool') return { type: 'function', name: choice.name };
  return choice?.type === 'any' ? 'required' : choice?.type;
}

function reasoningFor({ level, optional }: Attempt): ResponsesRequest['reasoning'] {
  const summary = level === 'none' ? undefined : optional('summary', 'auto' as const);
  if (level) return { effort: level, summary };
  return summary && optional('reasoning', { summary });
}

export function encodeRequest(attempt: Attempt): WireRequest {
  const { request, target, quirks, optional } = attempt;
  const reasons = target.facts?.reasons !== false;
  const schema = replySchemaOf(attempt);
  const include: ResponseIncludable[] = [
    ...(reasons ? (['reasoning.encrypted_content'] as const) : []),
    ...(searchToolOf(request) ? (['web_search_call.action.sources'] as const) : []),
  ];
  const body: ResponsesRequest = {
    model: target.modelId,
    instructions: quirks.needsInstructions ? '' : undefined,
    tools: toolsFor(attempt),
    input: inputItems(attempt, instructionsFor(attempt)),
    tool_choice: choiceFor(attempt),
    max_tool_calls: optional('max_tool_calls', searchToolOf(request)?.max_uses ?? undefined),
    parallel_tool_calls: parallelCallsFor(attempt),
    text: schema && { format: { type: 'json_schema', name: 'reply', schema, strict: false } },
    max_output_tokens: optional('max_output_tokens', Math.max(attempt.maxTokens, SMALLEST_CAP)),
    temperature: optional('temperature', request.temperature),
    top_p: optional('top_p', request.top_p),
    reasoning: reasons ? reasoningFor(attempt) : undefined,
    ...templateFields(attempt),
    include: optional('include', include.length > 0 ? include : undefined),
    prompt_cache_key: optional('prompt_cache_key', quirks.takesCacheKey ? attempt.cacheKey : undefined),
    store: false,
    stream: true,
  };
  return { url: `${target.baseUrl}/responses`, headers: bearer(attempt), body };
}
