import type { Block, MediaBlock, MessagesRequest, TextBlock } from '../../../ports/index.js';
import { isList, isObject } from '../json.js';
import type { Attempt } from './attempt.js';
import { wireName } from './tools.js';

const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/;

export const textBlock = (text: string): TextBlock => ({ type: 'text', text });

/** Text as a provider takes it: never blank, and without lone surrogates. */
export function cleanText(block: TextBlock): TextBlock[] {
  if (!block.text.trim()) return [];
  return [block.text.isWellFormed() ? block : { ...block, text: block.text.toWellFormed() }];
}

export const blocksOf = <Item extends Block>(
  content: string | readonly Item[] | null | undefined,
): readonly (Item | TextBlock)[] => (typeof content === 'string' ? [textBlock(content)] : (content ?? []));

export function joinText(blocks: readonly Block[]): string {
  let joined = '';
  for (const block of blocks) if (block.type === 'text') joined += joined ? `\n\n${block.text}` : block.text;
  return joined;
}

/** The billing line differs between conversations, which would defeat the provider's prefix cache. */
export const systemBlocks = ({ system }: MessagesRequest): TextBlock[] =>
  blocksOf(system).flatMap((block) => cleanText({ ...block, text: block.text.replace(BILLING_LINE, '') }));

export const leftOut = (what: string, why: string): TextBlock => textBlock(`[${what} was left out: ${why}.]`);

function mediaFor(attempt: Attempt, block: MediaBlock): Block[] {
  const { source, title, type } = block;
  const what = type === 'image' ? 'An image' : 'A PDF';
  if (source.type === 'text' || source.type === 'content') {
    const content = source.type === 'content' ? source.content : source.data;
    return [...cleanText(textBlock(title ?? '')), ...contentFor(attempt, content)];
  }
  if (source.type === 'file') return [leftOut(what, 'it is stored with Anthropic')];
  const canRead = type === 'image' ? attempt.quirks.seesImages : attempt.quirks.readsPdfs;
  return [canRead ? block : leftOut(what, 'this model cannot read it')];
}

const toolNews = (name: string, isOffered: boolean): TextBlock =>
  textBlock(`The tool ${wireName(name)} is ${isOffered ? 'now loaded, and you can call it' : 'no longer available'}.`);

function unknownBlockFor(attempt: Attempt, block: Block): Block[] {
  const {
    type,
    tool,
    content,
    title,
    source,
  }: { type: string } & Partial<Record<'tool' | 'content' | 'title' | 'source', unknown>> = block;
  // Only a system message may announce a change of tools, and none is sent.
  if (type === 'tool_addition' || type === 'tool_removal')
    return isObject(tool) && typeof tool.name === 'string' ? [toolNews(tool.name, type === 'tool_addition')] : [];
  if (attempt.target.dialect === 'anthropic') return [block];
  if (!isList(content)) return [leftOut(`A ${type} block`, 'this model cannot read it')];
  const texts = [title, source, ...content.map((item) => isObject(item) && item.text)];
  return texts.flatMap((text) => (typeof text === 'string' ? cleanText(textBlock(text)) : []));
}

function blockFor(attempt: Attempt, block: Block): Block[] {
  switch (block.type) {
    case 'text':
      return cleanText(block);
    case 'image':
    case 'document':
      return mediaFor(attempt, block);
    case 'tool_reference':
      return [toolNews(block.tool_name, true)];
    case 'thinking':
    case 'redacted_thinking':
      return [];
    default:
      return unknownBlockFor(attempt, block);
  }
}

/** What a user or a tool said, as text and the media that the model can read. Only Anthropic's dialect keeps more. */
export function contentFor(attempt: Attempt, content: string | readonly Block[] | null | undefined): Block[] {
  if (typeof content === 'string') return cleanText(textBlock(content));
  const blocks: Block[] = [];
  for (const block of content ?? []) blocks.push(...blockFor(attempt, block));
  return blocks;
}

export const isMedia = (block: Block): block is MediaBlock => block.type === 'image' || block.type === 'document';

/** A link, or a data URL. */
export function urlOf({ source }: MediaBlock): string {
  if (source.type === 'url') return source.url;
  return source.type === 'base64' ? `data:${source.media_type};base64,${source.data}` : '';
}

export const fileNameOf = ({ title }: MediaBlock): string => `${title?.replace(/\.pdf$/i, '') || 'document'}.pdf`;
