import type { Block, Message, ToolUseBlock } from '../../ports/index.js';

type Holder = { readonly content?: Message['content'] | null } | undefined;

export function blocksIn(holder: Holder): readonly Block[] {
  const content = holder?.content ?? [];
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

export const textsIn = (holder: Holder): string[] =>
  blocksIn(holder).flatMap((block) => (block.type === 'text' ? block.text : []));

export const callsIn = (holder: Holder): ToolUseBlock[] =>
  blocksIn(holder).filter((block) => block.type === 'tool_use');
