import type { Message } from '../../../ports/index.js';
import type { Attempt } from '../request/attempt.js';
import { blocksOf } from '../request/content.js';

const hasImage = ({ content }: Message): boolean =>
  blocksOf(content).some(
    (block) =>
      block.type === 'image' ||
      (block.type === 'tool_result' && blocksOf(block.content).some(({ type }) => type === 'image')),
  );

/** Copilot counts a request against the plan when a person began it. */
function initiatorOf({ request, isSubagent }: Attempt): 'user' | 'agent' {
  const last = request.messages.findLast(({ role }) => role !== 'system');
  const followsCall = last?.role !== 'user' || blocksOf(last.content).some(({ type }) => type === 'tool_result');
  return isSubagent || followsCall ? 'agent' : 'user';
}

/** What a subscription's endpoint wants to know of each request. */
export function planHeaders(attempt: Attempt): Record<string, string> | undefined {
  const { target, cacheKey, request, quirks } = attempt;
  // Codex has spelled the session header both ways.
  if (target.auth === 'codex-oauth')
    return {
      accept: 'text/event-stream',
      'openai-beta': 'responses=experimental',
      session_id: cacheKey,
      'session-id': cacheKey,
    };
  if (target.auth !== 'copilot-oauth') return undefined;
  const sendsImage = quirks.seesImages && request.messages.some(hasImage);
  return { 'x-initiator': initiatorOf(attempt), ...(sendsImage && { 'copilot-vision-request': 'true' }) };
}
