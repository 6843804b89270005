import type { Message, MessagesRequest } from '../../ports/index.js';

const SUMMARY_ROOM_TOKENS = 20_000;
const SUMMARY_ROOM_SHARE = 0.15;
const LEAST_OUTPUT_TOKENS = 1024;

/**
 * The most that a conversation may hold. The request that compacts it is longer still and needs room to answer,
 * so an ordinary turn stops short of the window.
 */
export const capacityOf = (window: number, mayFillWindow: boolean): number =>
  mayFillWindow ? window : window - Math.min(SUMMARY_ROOM_TOKENS, Math.round(window * SUMMARY_ROOM_SHARE));

/** Many gateways refuse a prompt and an output cap that together pass the window. */
export const outputRoom = (window: number, promptTokens: number): number =>
  Math.max(LEAST_OUTPUT_TOKENS, window - promptTokens);

/** The smallest of the usual windows, which are powers of two, that holds so many tokens. */
export const usualWindowFrom = (tokens: number): number => 2 ** Math.max(11, Math.ceil(Math.log2(tokens)));

function lastText({ content }: Message): string {
  if (typeof content === 'string') return content;
  return content.findLast((block) => block.type === 'text')?.text ?? '';
}

export const SUMMARY_PROMPT = /create a detailed summary of/i;
const SUMMARY_PROMPT_WITHIN = 2000;

export function isSummaryRequest({ messages }: MessagesRequest): boolean {
  const last = messages.findLast(({ role }) => role === 'user');
  return last !== undefined && SUMMARY_PROMPT.test(lastText(last).slice(0, SUMMARY_PROMPT_WITHIN));
}

/** Compacting cannot help a first turn, nor the request that does the compacting. */
export const cannotBeCompacted = (request: MessagesRequest): boolean =>
  !request.messages.some(({ role }) => role === 'assistant') || isSummaryRequest(request);

/** Claude Code compacts on exactly this wording, and reads the numbers to learn how much to drop. */
export const overflowMessage = (tokens: number, limit: number): string =>
  `prompt is too long: ${Math.max(tokens, limit + 1)} tokens > ${limit} maximum`;

/** The limit that such a message gives. */
export function limitIn(message: string): number | undefined {
  const [, limit] = /^prompt is too long: \d+ tokens > (\d+)/.exec(message) ?? [];
  return limit === undefined ? undefined : Number(limit);
}
