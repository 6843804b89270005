import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages';
import type { Block, Message, MessagesRequest, Tool, ToolChoice } from '../../../ports/index.js';
import type { WireRequest } from '../dialect.js';
import { bearer, type Attempt } from '../request/attempt.js';
import { blocksOf, cleanText, joinText, systemBlocks, textBlock } from '../request/content.js';
import { historyFor, type Result, type Turn } from '../request/history.js';
import { schemaInWords } from '../request/instructions.js';
import { withoutUnicodePatterns } from '../request/schema.js';
import { isPlaceholder, toolChoiceFor, wireName } from '../request/tools.js';

/** The SDK's field names, with the client's own values, which may be newer than the SDK. */
type AnthropicRequest = Partial<Record<keyof MessageCreateParamsStreaming | 'context_management', unknown>> &
  Pick<MessageCreateParamsStreaming, 'model' | 'max_tokens' | 'stream'>;

/** These hold the user's paths, identity or credentials, or name things in their Anthropic account. */
const PRIVATE_FIELDS = new Set([
  'safeguards',
  'metadata',
  'user_profile_id',
  'workspace_id',
  'mcp_servers',
  'container',
  'diagnostics',
]);
const REWRITTEN_FIELDS = new Set([
  'model',
  'messages',
  'system',
  'tools',
  'tool_choice',
  'max_tokens',
  'stream',
  'thinking',
  'output_config',
  'context_management',
]);
/** Betas of what is never sent. */
const UNSENT_BETAS =
  /^(dangerous-tool-use|safeguard|afk-mode|auto-mode|mid-conversation|per-turn|advanced-tool-use|tool-search|mcp-client|user-profiles|cache-diagnosis)/;

function resultBlock({ call, block, content }: Result): Block {
  const asSent = typeof block.content === 'string' ? joinText(content) : content;
  return { ...block, type: 'tool_result', tool_use_id: call.id, content: content.length > 0 ? asSent : undefined };
}

const NO_THOUGHTS: Block = { type: 'thinking', thinking: '', signature: '' };

function messageOf(turn: Turn, { quirks, level }: Attempt): Message {
  const { role, blocks } = turn;
  if (turn.role === 'user') return { role, content: [...turn.results.map(resultBlock), ...blocks] };
  const lacksReasoning = quirks.needsReasoning && level !== 'none' && !blocks.some(({ type }) => type === 'thinking');
  return { role, content: lacksReasoning ? [NO_THOUGHTS, ...blocks] : blocks };
}

/** Few hosts and models have tool search, so a tool that the client has loaded goes as an ordinary one. */
function toolsFor({ request }: Attempt): Tool[] | undefined {
  const tools = (request.tools ?? [])
    .filter((tool) => !isPlaceholder(tool))
    .map(({ defer_loading, ...tool }) => ({
      ...tool,
      name: wireName(tool.name),
      description: tool.description?.toWellFormed(),
      input_schema: tool.input_schema && withoutUnicodePatterns(tool.input_schema),
    }));
  return tools.length > 0 ? tools : undefined;
}

function systemFor({ request, quirks }: Attempt): MessagesRequest['system'] {
  const blocks = quirks.knowsCaller ? blocksOf(request.system).flatMap(cleanText) : systemBlocks(request);
  const schema = request.output_config?.format?.schema;
  const isEnforced = quirks.takesJsonSchema && !quirks.refuses.includes('output_config');
  if (schema && !isEnforced) blocks.push(textBlock(schemaInWords(schema)));
  if (blocks.length === 0) return undefined;
  return typeof request.system === 'string' ? joinText(blocks) : blocks;
}

const choiceFor = (attempt: Attempt): ToolChoice | undefined =>
  attempt.request.tool_choice?.type === 'auto' ? attempt.request.tool_choice : toolChoiceFor(attempt);

/** The model is in the middle of tool calls that began without thinking of its own, as another model's do. */
function continuesUnthought(turns: readonly Turn[]): boolean {
  const asked = turns.findLastIndex((turn) => turn.role === 'user' && turn.results.length === 0);
  const opening = turns[asked + 1]?.blocks[0];
  return opening !== undefined && !opening.type.endsWith('thinking');
}

function thinkingFor(
  { request: { thinking }, target, level, maxTokens }: Attempt,
  turns: readonly Turn[],
): MessagesRequest['thinking'] {
  if (level === 'none') return { type: 'disabled' };
  // With a thinking budget, Claude refuses a turn that does not open with its own thinking.
  if (thinking?.type === 'enabled' && target.modelId.startsWith('claude-') && continuesUnthought(turns))
    return undefined;
  // DeepSeek refuses an effort beside thinking that is switched off.
  if (level && thinking?.type === 'disabled') return undefined;
  if (thinking?.budget_tokens === undefined || thinking.budget_tokens < maxTokens) return thinking;
  return maxTokens > 1024 ? { ...thinking, budget_tokens: maxTokens - 1 } : undefined;
}

function outputConfigFor({ request, level, optional }: Attempt): object | undefined {
  const { effort: _clientEffort, ...rest } = request.output_config ?? {};
  const others = Object.keys(rest).length > 0 ? optional('output_config', rest) : undefined;
  return level && level !== 'none' ? { ...others, effort: level } : others;
}

function betasFor({ anthropicBeta = '', quirks, optional }: Attempt, body: AnthropicRequest): string | undefined {
  const isUsed = (beta: string): boolean => {
    if (beta.startsWith('oauth')) return quirks.knowsCaller;
    if (beta.startsWith('context-management')) return body.context_management !== undefined;
    return beta.startsWith('effort') ? body.output_config !== undefined : !UNSENT_BETAS.test(beta);
  };
  const betas = anthropicBeta
    .split(',')
    .map((beta) => beta.trim())
    .filter((beta) => beta && isUsed(beta));
  // A login is refused without its beta, whatever else was refused.
  const needed = betas.filter((beta) => beta.startsWith('oauth'));
  return optional('anthropic-beta', betas.join(',') || undefined) ?? (needed.join(',') || undefined);
}

function bodyFor(attempt: Attempt): AnthropicRequest {
  const { target, quirks, optional } = attempt;
  const request: MessagesRequest & { readonly context_management?: unknown } = attempt.request;
  const isPrivate = (field: string): boolean =>
    PRIVATE_FIELDS.has(field) && !(quirks.knowsCaller && field === 'metadata');
  const kept = Object.entries(request).filter(([field]) => !isPrivate(field) && !REWRITTEN_FIELDS.has(field));
  const turns = historyFor(attempt);
  const tools = toolsFor(attempt);
  const wanted = thinkingFor(attempt, turns);
  const thinking = attempt.level === 'none' ? wanted : optional('thinking', wanted);
  // The client's one edit clears thinking, and is refused where thinking was taken away.
  const keepsThinking = thinking?.type === request.thinking?.type;
  return {
    ...Object.fromEntries(kept.map(([field, value]) => [field, optional<unknown>(field, value)])),
    model: target.modelId,
    tools,
    system: systemFor(attempt),
    messages: turns.map((turn) => messageOf(turn, attempt)),
    tool_choice: tools && choiceFor(attempt),
    thinking,
    context_management: keepsThinking ? optional('context_management', request.context_management) : undefined,
    output_config: outputConfigFor(attempt),
    max_tokens: attempt.maxTokens,
    stream: true,
  };
}

export function encodeRequest(attempt: Attempt): WireRequest {
  const { baseUrl, apiKey } = attempt.target;
  const body = bodyFor(attempt);
  const betas = betasFor(attempt, body);
  return {
    url: `${baseUrl.replace(/\/v1$/, '')}/v1/messages`,
    headers: {
      'anthropic-version': attempt.anthropicVersion ?? '2023-06-01',
      ...(betas && { 'anthropic-beta': betas }),
      // Compatible hosts read one header or the other, and Anthropic takes a bearer for a login.
      ...(apiKey && attempt.quirks.takesKeyHeader && { 'x-api-key': apiKey }),
      ...(attempt.quirks.takesBearer && bearer(attempt)),
    },
    body,
  };
}
