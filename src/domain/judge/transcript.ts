// What the judge may see of a conversation. Claude Code sends much that no user wrote in the user's role.
import type { JsonObject, Message } from '../../ports/index.js';
import { blocksIn, callsIn, textsIn } from './blocks.js';

export type Line =
  | { readonly user: string }
  /** A subagent's brief, which another model wrote. */
  | { readonly task: string }
  /** The CLAUDE.md files. */
  | { readonly instructions: string }
  | { readonly tool: string; readonly input: JsonObject }
  | { readonly omitted: string };

/** The client's tags for what it adds, and for the output of tools, hooks and agents. */
const TAGS =
  'system-reminder|task-notification|(?:agent|teammate|cross-session)-message|(?:local-command|bash)-(?:stdout|stderr|caveat)|' +
  'ide_[a-z_]{1,30}|[a-z-]{1,30}-hook|persisted-output|tool_result|function_results|channel(?= source=)';
const TAG = new RegExp(`<(/?)(?:${TAGS})(?=[\\s>])[^<>]{0,500}>`, 'g');
const REMINDER = /^\s*<system-reminder( id="\w+")?>\s*/;
const CARRIES_OUTPUT = /^(Result of calling|Called the|Note:|\[SYSTEM|<|[^\n]{0,80} hook )/;
const RELAYED_USER = /^What the user said to [^\n]*\n/;
const INSTRUCTIONS = /^Codebase and user instructions [^\n]*\n/;
const SUMMARY = /^This session is being continued from a previous conversation/m;
const INTERRUPTION = /^\[Request interrupted by user[^\]]*\]/;
const WHILE_WORKING =
  /^The user sent a new message while you were working:\n([^]*?)(?:\n\nThis is how Claude Code surfaces [^\n]*\s*)?$/;
/** From here to the end of its block, the text is the client's. */
const CLIENT_TEXT =
  /^(Another Claude session sent|The coordinator sent|\[SYSTEM NOTIFICATION|\[handback-|\w+ hook (feedback|blocking error|additional context)|Base directory for this skill|Output token limit hit|This session is being continued from a previous conversation)/m;

export const COMPACTED: Line = { omitted: 'the conversation before this point, which was compacted' };

/** Output may hold tags of its own, so all from the first tag to the last one goes. */
function outsideTags(text: string): string {
  const tags = [...text.matchAll(TAG)];
  const [first, last] = [tags[0], tags.at(-1)];
  if (!first || !last) return text;
  return (first[1] ? '' : text.slice(0, first.index)) + (last[1] ? text.slice(last.index + last[0].length) : '');
}

/**
 * Takes off the reminders that open a text, since a task may stand between them and further ones. After the first turn
 * that is safe only for one whose end is marked with a random id.
 */
function afterReminders(text: string, isOpening: boolean): { readonly lines: Line[]; readonly rest: string } {
  const lines: Line[] = [];
  let rest = text;
  for (let start; (start = REMINDER.exec(rest));) {
    const [opener, id = ''] = start;
    const closer = `</system-reminder${id}>`;
    const end = rest.indexOf(closer);
    const body = rest.slice(opener.length, end);
    if (end < 0 || (!id && (!isOpening || CARRIES_OUTPUT.test(body)))) break;
    if (id && RELAYED_USER.test(body)) lines.push({ user: body.replace(RELAYED_USER, '').trim() });
    else if (INSTRUCTIONS.test(body)) lines.push({ instructions: body.replace(INSTRUCTIONS, '').trim() });
    rest = rest.slice(end + closer.length);
  }
  return { lines, rest };
}

/** The text of a block that is neither the client's nor any output. */
export function ownText(text: string, isOpening = false): string {
  const { rest } = afterReminders(text, isOpening);
  const outside = outsideTags(rest);
  return outside.slice(0, CLIENT_TEXT.exec(outside)?.index).replace(INTERRUPTION, '').trim();
}

function linesOfUser(message: Message, isOpening: boolean, isSubagent: boolean): Line[] {
  // Text beside results is a tool's, such as a skill's body, until the user interrupts.
  let isOutput = blocksIn(message).some(({ type }) => type === 'tool_result');
  return textsIn(message).flatMap((text, index, texts): Line[] => {
    isOutput &&= !INTERRUPTION.test(text);
    // A slash command's expansion may hold the output of shell commands.
    if (texts[index - 1]?.startsWith('<command-message>')) return [];
    const interjected = WHILE_WORKING.exec(text)?.[1];
    if (interjected) return [{ user: ownText(interjected) }];
    const { lines, rest } = afterReminders(text, isOpening);
    if (isOutput) return lines;
    if (isOpening && SUMMARY.test(rest)) return [...lines, COMPACTED];
    const words = ownText(rest);
    return words ? [...lines, isSubagent ? { task: words } : { user: words }] : lines;
  });
}

/** The user's words and the calls so far, in order. It holds no result, and none of the model's prose or thinking. */
export function transcriptOf(messages: readonly Message[], isSubagent: boolean): Line[] {
  let isOpening = true;
  return messages.flatMap((message): Line[] => {
    if (message.role === 'user') return linesOfUser(message, isOpening, isSubagent);
    isOpening &&= message.role !== 'assistant';
    return callsIn(message).map(({ name, input }) => ({ tool: name, input }));
  });
}
