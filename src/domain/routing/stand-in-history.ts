// What a stand-in leaves in the main conversation, and the history without it.
import type { Block, Message, MessagesRequest } from '../../ports/index.js';

const LEFT = "[sonata] Claude's usage limit is reached";
const BACK = '[sonata] Claude is back';
const NOTICE = /^\[sonata\] (Claude's usage limit is reached|Claude is back)[^\n]*\n*/;

/** Begins the signature of all thinking that sonata sends: a provider's state, or a block that held the line open. */
const OWN_SIGNATURE = /^sonata[:-]/;
/** Claude refuses a message that is empty or ends in thinking, as one that was interrupted may. */
const NOTHING_SAID: Block = { type: 'text', text: '(interrupted)' };

export const leavingNotice = (agent: string, until: string): string =>
  `${LEFT}${until}. ${agent} answers in its place, under your caps.\n\n`;

export const RETURN_NOTICE = `${BACK}, and answers from here on.\n\n`;

const matches = (pattern: RegExp, value: unknown): boolean => typeof value === 'string' && pattern.test(value);

/** Whether sonata put this block, or its opening, into a reply. It takes one that has not been decoded. */
export const isMarked = ({ type, text, signature, data }: Partial<Record<string, unknown>>): boolean =>
  type === 'text' ? matches(NOTICE, text) : matches(OWN_SIGNATURE, signature ?? data);

/** Sonata gives each call of a foreign model an id of this form. Claude's have 24 characters after the prefix. */
export const isForeignCall = (id: unknown): boolean => matches(/^toolu_[0-9a-f]{20}(_|$)/, id);

const blocksOf = ({ content }: Message): readonly Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const isThinking = (block: Block | undefined): boolean => block?.type.endsWith('thinking') ?? false;

/** What the user was last told. The history holds it, so it outlasts the router. */
export function lastNotice({ messages }: MessagesRequest): 'left' | 'back' | undefined {
  for (const message of messages.toReversed())
    for (const block of message.role === 'assistant' ? blocksOf(message) : [])
      if (block.type === 'text' && NOTICE.test(block.text)) return block.text.startsWith(LEFT) ? 'left' : 'back';
  return undefined;
}

/** Each message is cleaned by itself, and so alike on every turn: Claude's thinking is bound to all that precedes it. */
function without(messages: readonly Message[], isUnwanted: (block: Block) => boolean): Message[] {
  return messages.map((message) => {
    if (message.role !== 'assistant' || !blocksOf(message).some(isUnwanted)) return message;
    const kept = blocksOf(message).flatMap((block): Block[] => {
      if (!isUnwanted(block)) return [block];
      if (block.type !== 'text') return [];
      const text = block.text.replace(NOTICE, '');
      return text.trim() ? [{ ...block, text }] : [];
    });
    return { ...message, content: kept.length === 0 || isThinking(kept.at(-1)) ? [...kept, NOTHING_SAID] : kept };
  });
}

/** The notices are for the user. A model that saw them might write its own. */
export const withoutNotices = (messages: readonly Message[]): Message[] =>
  without(messages, (block) => block.type === 'text' && NOTICE.test(block.text));

/** Claude is to carry on with calls that another model made, or in a turn that opened without its own thinking. */
function continuesUnthought(messages: readonly Message[]): boolean {
  const asked = messages.findLastIndex(
    (message) => message.role === 'user' && !blocksOf(message).some(({ type }) => type === 'tool_result'),
  );
  const replies = messages.slice(asked + 1).flatMap((reply) => (reply.role === 'assistant' ? [blocksOf(reply)] : []));
  const hasForeignCall = replies.flat().some((block) => block.type === 'tool_use' && isForeignCall(block.id));
  return hasForeignCall && !(isThinking(replies[0]?.[0]) && isThinking(replies.at(-1)?.[0]));
}

type Request = MessagesRequest & { readonly context_management?: { readonly edits?: readonly { type?: string }[] } };

/** The request with nothing of sonata's in it. Claude's own replies are again exactly as it gave them. */
export function forClaude(request: Request): Request {
  const messages = without(request.messages, (block) => isMarked({ ...block }));
  // Only a thinking budget needs the turn to open with thinking. The edit that clears thinking needs it switched on.
  if (request.thinking?.type !== 'enabled' || !continuesUnthought(messages)) return { ...request, messages };
  const edits = request.context_management?.edits?.filter(({ type }) => !type?.startsWith('clear_thinking'));
  return { ...request, messages, thinking: undefined, context_management: edits?.[0] && { edits } };
}
