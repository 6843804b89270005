// The steps of the ladder that rewrite the request itself, and so hold in every dialect.
import { limitOn, takes } from '../../../domain/routing/steps.js';
import type { Adjustments, Block, MessagesRequest, Step, Tool } from '../../../ports/index.js';
import type { Attempt } from './attempt.js';
import { blocksOf, leftOut, systemBlocks, textBlock } from './content.js';
import { schemaInWords } from './instructions.js';
import { plainSchema } from './plain-schema.js';
import { isPlaceholder, wireName } from './tools.js';

type Rewrite = (request: MessagesRequest) => MessagesRequest;

const MOST_TOOLS_NAMED = 40;

/** Changes every block of the conversation in order, those inside results and documents too. */
function mapBlocks(request: MessagesRequest, change: (block: Block) => Block | Block[]): MessagesRequest {
  const inContent = (content: string | readonly Block[]): string | Block[] =>
    typeof content === 'string' ? content : content.flatMap((block) => change(inBlock(block)));
  const inBlock = (block: Block): Block => {
    if (block.type === 'tool_result' && block.content) return { ...block, content: inContent(block.content) };
    if (block.type !== 'document' || block.source.type !== 'content') return block;
    return { ...block, source: { ...block.source, content: inContent(block.source.content) } };
  };
  return { ...request, messages: request.messages.map((each) => ({ ...each, content: inContent(each.content) })) };
}

function allBlocks(request: MessagesRequest): Block[] {
  const blocks: Block[] = [];
  mapBlocks(request, (block) => (blocks.push(block), block));
  return blocks;
}

export const countImages = (request: MessagesRequest): number =>
  allBlocks(request).filter(({ type }) => type === 'image').length;

export const hasCacheMarkers = (request: MessagesRequest): boolean =>
  [...blocksOf(request.system), ...allBlocks(request), ...(request.tools ?? [])].some(
    (item) => 'cache_control' in item,
  );

export const offeredTools = ({ tools = [] }: MessagesRequest): Tool[] => tools.filter((tool) => !isPlaceholder(tool));

const telling = (request: MessagesRequest, words: string): MessagesRequest => ({
  ...request,
  system: [...blocksOf(request.system), textBlock(words)],
});

const unmarked = <Item extends object>(item: Item): Item =>
  'cache_control' in item ? { ...item, cache_control: undefined } : item;

const withoutCacheMarkers: Rewrite = (request) => ({
  ...mapBlocks(request, unmarked),
  system: typeof request.system === 'string' ? request.system : request.system?.map(unmarked),
  tools: request.tools?.map(unmarked),
});

const withoutPastReasoning: Rewrite = (request) =>
  mapBlocks(request, (block) => (block.type === 'thinking' || block.type === 'redacted_thinking' ? [] : block));

const withSchemaInWords: Rewrite = (request) => {
  const { format, ...output_config } = request.output_config ?? {};
  return format?.schema ? telling({ ...request, output_config }, schemaInWords(format.schema)) : request;
};

const withChoiceInWords: Rewrite = (request) => {
  const { tool_choice: choice, ...rest } = request;
  if (choice?.type === 'tool') return telling(rest, `Answer by calling the tool ${wireName(choice.name)}.`);
  return choice?.type === 'any' ? telling(rest, 'Answer by calling one of the tools.') : request;
};

const withPlainSchemas: Rewrite = (request) => ({
  ...request,
  tools: request.tools?.map((tool) => ({ ...tool, input_schema: tool.input_schema && plainSchema(tool.input_schema) })),
});

const withSystemAsUser: Rewrite = (request) => ({
  ...request,
  system: undefined,
  messages: [{ role: 'user', content: systemBlocks(request) }, ...request.messages],
});

function withNewestImages(request: MessagesRequest, most: number): MessagesRequest {
  if (most === Infinity) return request;
  let surplus = countImages(request) - most;
  const note = leftOut('An image', most > 0 ? 'this model takes only the newest ones' : 'this model refused it');
  return mapBlocks(request, (block) => (block.type === 'image' && surplus-- > 0 ? note : block));
}

/** Keeps the tools that the conversation has used, then the client's own, then those of MCP servers. */
function withFewerTools(request: MessagesRequest, most: number): MessagesRequest {
  const tools = offeredTools(request);
  if (tools.length <= most) return request;
  const used = new Set(request.tool_choice?.type === 'tool' ? [request.tool_choice.name] : []);
  for (const block of allBlocks(request)) {
    if (block.type === 'tool_use') used.add(block.name);
    else if (block.type === 'tool_reference') used.add(block.tool_name);
  }
  const rank = ({ name }: Tool): number => (used.has(name) ? 0 : 1 + Number(name.startsWith('mcp__')));
  const dropped = tools.toSorted((a, b) => rank(a) - rank(b)).slice(most);
  const names = dropped.slice(0, MOST_TOOLS_NAMED).map(({ name }) => name);
  return telling(
    { ...request, tools: tools.filter((tool) => !dropped.includes(tool)) },
    `${dropped.length} tools were left out, because this model takes at most ${most}. Among them: ${names.join(', ')}. ` +
      'If the task needs one of them, say so in your answer.',
  );
}

/** The system prompt moves last, with the notes that the others add to it. */
const REWRITES: readonly (readonly [Step, Rewrite])[] = [
  ['cache-markers', withoutCacheMarkers],
  ['past-reasoning', withoutPastReasoning],
  ['reply-schema', withSchemaInWords],
  ['forced-choice', withChoiceInWords],
  ['schema-keywords', withPlainSchemas],
  ['system-role', withSystemAsUser],
];

function rewritten(request: MessagesRequest, adjustments: Adjustments): MessagesRequest {
  const withImages = withNewestImages(request, limitOn('images', adjustments));
  return REWRITES.reduce(
    (result, [step, rewrite]) => (takes(adjustments, step) ? rewrite(result) : result),
    withFewerTools(withImages, limitOn('tools', adjustments)),
  );
}

/** The attempt to encode. Its reply is still read against the client's own tools. */
export function inPlainForm(attempt: Attempt): Attempt {
  const { request, target } = attempt;
  if (!target.adjustments.steps?.length) return attempt;
  return { ...attempt, request: { ...rewritten(request, target.adjustments), max_tokens: request.max_tokens } };
}
