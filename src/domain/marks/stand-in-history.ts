// What a stand-in leaves in the main conversation, and the history without it.
// Claude takes messages that sonata cannot decode, so nothing here counts on their shape.
import type { Block, Message } from '../../ports/index.js';
import { isForeignCall } from './call-id.js';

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

type Fields = Readonly<Record<string, unknown>>;

const fields = (value: unknown): Fields => Object(value) as Fields;

function blocksOf(message: unknown): readonly unknown[] {
  const { content } = fields(message);
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content : [];
}

const isReply = (message: unknown): boolean => fields(message).role === 'assistant';

const isThinking = (block: unknown): boolean => matches(/thinking$/, fields(block).type);

const isNotice = ({ type, text }: Fields): boolean => type === 'text' && matches(NOTICE, text);

/** Whether sonata put this block, or its opening, into a reply. */
const isMarked = (block: Fields): boolean => isNotice(block) || matches(OWN_SIGNATURE, block.signature ?? block.data);

const replyHolds = (message: unknown, isSought: (block: Fields) => boolean): boolean =>
  isReply(message) && blocksOf(message).some((block) => isSought(fields(block)));

export const holdsMarks = (messages: readonly unknown[]): boolean =>
  messages.some((message) => replyHolds(message, isMarked));

/** What the user was last told. The history holds it, so it outlasts the router. */
export function lastNotice(messages: readonly unknown[]): 'left' | 'back' | undefined {
  const reply = messages.findLast((message) => replyHolds(message, isNotice));
  const notice = blocksOf(reply).map(fields).find(isNotice);
  return notice && (String(notice.text).startsWith(LEFT) ? 'left' : 'back');
}

/** Each message is cleaned by itself, and so alike on every turn: Claude's thinking is bound to all that precedes it. */
function without<Item>(messages: readonly Item[], isUnwanted: (block: Fields) => boolean): Item[] {
  return messages.map((message) => {
    if (!replyHolds(message, isUnwanted)) return message;
    const kept = blocksOf(message).flatMap((item) => {
      const block = fields(item);
      if (!isUnwanted(block)) return [item];
      const text = isNotice(block) ? String(block.text).replace(NOTICE, '') : '';
      return text.trim() ? [{ ...block, text }] : [];
    });
    return { ...message, content: kept.length === 0 || isThinking(kept.at(-1)) ? [...kept, NOTHING_SAID] : kept };
  });
}

/** The notices are for the user. A model that saw them might write its own. */
export const withoutNotices = (messages: readonly Message[]): Message[] => without(messages, isNotice);

/** Claude is to carry on with calls that another model made, or in a turn that opened without its own thinking. */
function continuesUnthought(messages: readonly unknown[]): boolean {
  const asked = messages.findLastIndex(
    (message) =>
      fields(message).role === 'user' && !blocksOf(message).some((block) => fields(block).type === 'tool_result'),
  );
  const replies = messages
    .slice(asked + 1)
    .filter(isReply)
    .map(blocksOf);
  const hasForeignCall = replies.flat().some((block) => isForeignCall(fields(block).id));
  return hasForeignCall && !(isThinking(replies[0]?.[0]) && isThinking(replies.at(-1)?.[0]));
}

/** The request with nothing of sonata's in it. Claude's own replies are again exactly as it gave them. */
export function forClaude(request: Fields & { readonly messages: readonly unknown[] }): Fields {
  const messages = without(request.messages, isMarked);
  // Only a thinking budget needs the turn to open with thinking. The edit that clears thinking needs it switched on.
  if (fields(request.thinking).type !== 'enabled' || !continuesUnthought(messages)) return { ...request, messages };
  const edits = [fields(request.context_management).edits ?? []]
    .flat()
    .filter((edit) => !matches(/^clear_thinking/, fields(edit).type));
  return { ...request, messages, thinking: undefined, context_management: edits.length > 0 ? { edits } : undefined };
}
