// The smallest conversation that shows whether a model can work as an agent.
import type { Block, Message, MessagesRequest, ReplyEvent, ToolUseBlock } from '../../ports/index.js';

/** Room for a model that thinks before it calls. */
export const MAX_TOKENS = 4096;
const TOOL = 'read_note';
/** Only the tool's result holds it. */
const PASSWORD = 'marmalade';

const QUESTION: Message = {
  role: 'user',
  content: `Call the ${TOOL} tool with the name "test". Then reply with only the word that the note holds.`,
};

export const sampleRequest = (model: string, sequel: readonly Message[] = []): MessagesRequest => ({
  model,
  max_tokens: MAX_TOKENS,
  stream: true,
  messages: [QUESTION, ...sequel],
  tools: [
    {
      name: TOOL,
      description: 'Returns the text of a note.',
      input_schema: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
    },
  ],
});

/** The reply as a client would send it back. Providers refuse a call that has lost its signed reasoning. */
export function blocksOf(events: readonly ReplyEvent[]): Block[] {
  const blocks: Block[] = [];
  for (const event of events) {
    const last = blocks.at(-1);
    if (event.type === 'tool_use') blocks.push(event);
    else if (event.type === 'block') blocks.push(event.block as unknown as Block);
    else if (event.type === 'text' && event.text !== '') {
      if (last?.type === 'text') blocks.pop();
      blocks.push({ type: 'text', text: (last?.type === 'text' ? last.text : '') + event.text });
    } else if (event.type === 'thinking' || event.type === 'signature') {
      const open = last?.type === 'thinking' && !last.signature ? last : undefined;
      if (open) blocks.pop();
      const [text, signature] = event.type === 'thinking' ? [event.text, ''] : ['', event.signature];
      blocks.push({ type: 'thinking', thinking: (open?.thinking ?? '') + text, signature });
    }
  }
  return blocks;
}

/** The turns that follow a first reply, or nothing if it did not call the tool. */
export function sequelTo(reply: readonly Block[]): Message[] | undefined {
  const calls = reply.filter((block): block is ToolUseBlock => block.type === 'tool_use');
  if (!calls.some(({ name }) => name === TOOL)) return undefined;
  return [
    { role: 'assistant', content: reply },
    { role: 'user', content: calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: PASSWORD })) },
  ];
}

export const usesResult = (reply: readonly Block[]): boolean =>
  reply.some((block) => block.type === 'text' && block.text.toLowerCase().includes(PASSWORD));
