import type { CallFailure, CallSuccess, ReplyEvent } from '../../ports/index.js';

/** A client that asks for so few tokens is only checking that the model exists. */
const PROBE_TOKENS = 64;

/** Whether an event is more than thought. */
export const isSubstance = (event: ReplyEvent): boolean =>
  event.type === 'tool_use' || (event.type === 'text' && event.text.trim() !== '');

/** What one attempt's reply has held so far. */
export class ReplyTally {
  characters = 0;
  hasSubstance = false;
  hasSearchResults = false;

  count(event: ReplyEvent): void {
    switch (event.type) {
      case 'text':
        this.characters += event.text.length;
        this.hasSubstance ||= isSubstance(event);
        break;
      case 'thinking':
        this.characters += event.text.length;
        break;
      case 'progress':
        this.characters += event.characters;
        break;
      case 'tool_use':
        this.hasSubstance = true;
        break;
      case 'block':
        this.hasSearchResults ||= event.block.type === 'web_search_tool_result' && Array.isArray(event.block.content);
        this.hasSubstance ||= this.hasSearchResults;
        break;
      case 'signature':
    }
  }
}

/** A finished reply with neither text nor call would end the agent's turn in silence. */
export function failureOfEmptyReply(
  { stopReason }: CallSuccess,
  { isTier, maxTokens }: { readonly isTier: boolean; readonly maxTokens: number },
): Pick<CallFailure, 'kind' | 'message'> | undefined {
  // The client explains these two itself, but a tier has other models to ask first.
  if (stopReason === 'refusal')
    return isTier ? { kind: 'bad-request', message: "the provider's content filter blocked the reply" } : undefined;
  if (stopReason === 'max_tokens')
    return isTier && maxTokens > PROBE_TOKENS
      ? { kind: 'empty', message: 'the model reached its output limit before it wrote any text or call' }
      : undefined;
  return { kind: 'empty', message: 'the reply had neither text nor a call' };
}

/** Adds an event to a queue, joining words to those before them so that a long reply stays a few events. */
export function enqueue(queue: ReplyEvent[], event: ReplyEvent): void {
  const last = queue.at(-1);
  if ((event.type === 'text' || event.type === 'thinking') && last?.type === event.type)
    queue[queue.length - 1] = { type: event.type, text: last.text + event.text };
  else queue.push(event);
}
