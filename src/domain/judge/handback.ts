// In auto mode a subagent's report reaches its parent only by a call, which other vendors' models often leave out.
import type { Message, MessagesRequest, ToolUseBlock } from '../../ports/index.js';
import { blocksIn, callsIn, textsIn } from './blocks.js';
import { ownText } from './transcript.js';
import { CALL_ID_PREFIX } from '../marks/call-id.js';

export const HANDBACK = 'SubagentHandback';

/** The client's own turn after a plain ending, when nothing is left to wait for. */
const DEMANDS_REPORT = /^\[handback-send-enforce\]/m;
const ASKS_FOR_THE_REST = /^Output token limit hit/m;
const STARTED_TASK =
  /^(?:Async agent launched[^]{0,500}?agentId|Command [^\n]{0,200}background[^\n]{0,20}ID): ([\w-]+)/;

const STARTED_BEFORE_SUMMARY = /<tools-used-before-summary>[^<]{0,2000}\bAgent\b/;

export const offersHandback = ({ tools, tool_choice }: MessagesRequest): boolean =>
  tool_choice?.type !== 'none' && tools?.some(({ name }) => name === HANDBACK) === true;

const says = (messages: readonly Message[], wording: RegExp): boolean =>
  messages.some((message) => textsIn(message).some((text) => wording.test(text)));

/** An agent waits for its background work by ending its turn, and is woken when that reports. */
function awaitsTask(messages: readonly Message[]): boolean {
  const running = new Set<string>();
  for (const message of messages.filter(({ role }) => role !== 'assistant')) {
    for (const block of blocksIn(message)) {
      const started = block.type === 'tool_result' ? STARTED_TASK.exec(textsIn(block)[0] ?? '')?.[1] : undefined;
      if (started) running.add(started);
    }
    for (const id of running)
      if (textsIn(message).some((text) => text.includes(`<task-id>${id}<`) || text.includes(`from="${id}"`)))
        running.delete(id);
  }
  // A summary does not tell which children still run.
  return running.size > 0 || says(messages, STARTED_BEFORE_SUMMARY);
}

/** The model is called once more after its report, and is then meant to end in plain text. */
function hasHandedBack(messages: readonly Message[], lastTurn: number): boolean {
  const call = callsIn(messages[lastTurn]).find(({ name }) => name === HANDBACK);
  return messages
    .slice(lastTurn + 1)
    .flatMap(blocksIn)
    .some((block) => block.type === 'tool_result' && block.tool_use_id === call?.id && !block.is_error);
}

/** The plain endings just before this one, which the client asked to have continued or handed back. */
function earlierParts(messages: readonly Message[]): string[] {
  const parts: string[] = [];
  let isCarriedOn = false;
  for (const message of messages.toReversed()) {
    if (message.role !== 'assistant')
      isCarriedOn ||= says([message], DEMANDS_REPORT) || says([message], ASKS_FOR_THE_REST);
    else if (!isCarriedOn || callsIn(message).length > 0) break;
    else {
      parts.unshift(textsIn(message).join(''));
      isCarriedOn = false;
    }
  }
  return parts;
}

/** Where in doubt it is not: the client then demands the report, and the next reply is wrapped. */
function isReport(messages: readonly Message[]): boolean {
  const lastTurn = messages.findLastIndex(({ role }) => role === 'assistant');
  const since = messages.slice(lastTurn + 1).filter(({ role }) => role === 'user');
  if (says(since, DEMANDS_REPORT)) return true;
  // A side request, such as for a line on the agent's progress, adds its prompt to the agent's last results.
  const isSideRequest = callsIn(messages[lastTurn]).length > 0 && since.flatMap(textsIn).some((text) => ownText(text));
  return !isSideRequest && !hasHandedBack(messages, lastTurn) && !awaitsTask(messages);
}

/** The call that delivers a reply which ended in plain `text`, if that is the agent's report. */
export function handbackOf({ messages }: MessagesRequest, text: string): ToolUseBlock | undefined {
  if (text.trim() === '' || !isReport(messages)) return undefined;
  const message = [...earlierParts(messages), text].join('\n\n').trim();
  const id = `${CALL_ID_PREFIX}${crypto.randomUUID().replaceAll('-', '')}`;
  return { type: 'tool_use', id, name: HANDBACK, input: { message } };
}
