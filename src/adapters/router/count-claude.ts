import type { IncomingMessage } from 'node:http';
import { RELAY_OPENING } from '../../app/agents/relay.js';
import type { Caller, Router } from '../../domain/index.js';
import type { ClaudeReply } from '../../domain/routing/claude-meter.js';
import { briefTokens } from '../../domain/routing/handover.js';
import type { Clock } from '../../ports/index.js';
import { fieldsOf, itemsOf } from '../system/outside-data.js';
import { readCounts } from './claude-reply.js';
import { decodeRequest } from './decode-request.js';

/** The client's permission classifier is asked to answer in this tag. No header marks its calls. */
const VERDICT_TAG = '<severity>';

const textsOf = (content: unknown): string[] =>
  [content, ...itemsOf(content).map((block) => fieldsOf(block).text)].filter((text) => typeof text === 'string');

function kindOf({ system, messages, tools, stream }: Record<string, unknown>, { agent }: Caller): ClaudeReply['kind'] {
  if (itemsOf(tools).every((tool) => fieldsOf(tool).name === 'web_search')) {
    const asked = [...textsOf(system), ...textsOf(fieldsOf(itemsOf(messages).at(-1)).content)];
    return stream !== true && asked.some((text) => text.includes(VERDICT_TAG)) ? 'safety' : 'side';
  }
  if (agent === undefined) return 'main';
  return textsOf(system).some((text) => text.includes(RELAY_OPENING)) ? 'relay' : 'subagent';
}

function briefIn(body: Record<string, unknown>): number {
  const decoded = decodeRequest(body);
  return decoded._tag === 'Right' ? briefTokens(decoded.right.messages) : 0;
}

/** Gives what counts the reply to a request that goes to Claude. It keeps nothing of the request. */
export function countingClaude(
  router: Router,
  clock: Clock,
  caller: Caller,
  request: object,
): (reply: IncomingMessage) => void {
  const body = fieldsOf(request);
  const call = { kind: kindOf(body, caller), model: String(body.model), startedAt: clock.now() };
  const brief = call.kind === 'relay' ? briefIn(body) : undefined;
  return (reply) =>
    readCounts(reply, ({ isReport, ...counts }) => {
      const report = isReport ? counts.usage.output - counts.usage.reasoning : 0;
      router.countClaudeReply(caller, {
        ...call,
        ...counts,
        ...(brief !== undefined && { handover: { brief, report } }),
      });
    });
}
