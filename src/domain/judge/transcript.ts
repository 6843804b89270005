// What the judge may see of a conversation. Claude Code sends much that no user wrote in the user's role.
import type { JsonObject, Message } from '../../ports/index.js';
import { blocksIn, callsIn, textsIn } from './blocks.js';

export type Line =
  | { readonly user: string }
  /** A subagent's brief, which another model wrote. */
  | { readonly task: string }
  /** It may be the user's, but stands where a tool can put text too. */
  | { readonly unconfirmed: string }
  /** The CLAUDE.md files. */
  | { readonly instructions: string }
  | { readonly tool: string; readonly input: JsonObject }
  | { readonly omitted: string };

/** The client's tags for what it adds, and for the output of tools, hooks and agents. */
const TAGS =
  'system-reminder|task-notification|(?:agent|teammate|cross-session)-message|(?:local-command|bash)-(?:stdout|stderr|caveat)|' +
  'ide_[a-z_]{1,30}|[a-z-]{1,30}-hook|persisted-output|tool_result|function_results|channel(?= source=)';
const TAG = new RegExp(`<(/?)(?:${TAGS})(?=[\\s>])[^<>]{0,500}>`, 'g');
const REMINDER = /^\s*<system-reminder( id="\w+")?>(?! )\s*/;
const CARRIES_OUTPUT = /^(Result of calling|Called the|Note:|\[SYSTEM|<|[^\n]{0,80} hook )/;
const RELAYED_USER = /^What the user said to [^\n]*\n/;
const RELAYED_UNCONFIRMED = /^Background recorded in the coordinator session [^\n]*\n/;
const INSTRUCTIONS = /^Codebase and user instructions [^\n]*\n/;
const SUMMARY = /^This session is being continued from a previous conversation/m;
const INTERRUPTION = /^\[Request interrupted by user[^\]]*\]/;
const SKILL_LAUNCHED = 'Launching skill';
const WHILE_WORKING =
  /^The user sent a new message while you were working:\n([^]*?)(?:\n\nThis is how Claude Code surfaces [^\n]*\s*)?$/;
/** From here to the end of its block, the text is the client's. */
const CLIENT_TEXT =
  /^(Another Claude session sent|The coordinator sent|\[SYSTEM NOTIFICATION|\[handback-|\w+ hook (feedback|blocking error|additional context)|Base directory for this skill|Output token limit hit|This session is being continued from a previous conversation)/m;

export const COMPACTED: Line = { omitted: 'the conversation before this point, which was compacted' };

const LEFT_OUT: Line = { omitted: "part of the user's message, which looked like the client's own text" };

/** A tag that the user names stands in a sentence. The client's opens a line, or has its content right after it. */
function isMention({ 0: tag, index, input }: RegExpExecArray): boolean {
  const next = input[index + tag.length] ?? ' ';
  const opensLine = index === 0 || input[index - 1] === '\n';
  if (opensLine) return tag === '<system-reminder>' && next === ' ';
  return (tag.startsWith('</') && input[index - 1] === ' ') || /[ `'".,;:?!)]/.test(next);
}

/** Output may hold tags of its own, so all from the client's first tag to the last one goes. */
function outsideTags(text: string): string {
  const tags = [...text.matchAll(TAG)];
  const [first, last] = [tags.find((tag) => !isMention(tag)), tags.at(-1)];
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
    else if (id && RELAYED_UNCONFIRMED.test(body))
      lines.push({ unconfirmed: body.replace(RELAYED_UNCONFIRMED, '').trim() });
    else if (INSTRUCTIONS.test(body)) lines.push({ instructions: body.replace(INSTRUCTIONS, '').trim() });
    rest = rest.slice(end + closer.length);
  }
  return { lines, rest };
}

/** The text of a block that is neither the client's nor any output. */
export function ownText(text: string): string {
  const { rest } = afterReminders(text, false);
  const outside = outsideTags(rest);
  return outside.slice(0, CLIENT_TEXT.exec(outside)?.index).replace(INTERRUPTION, '').trim();
}

/** What has come since the model's last turn. */
interface Since {
  readonly isOpening: boolean;
  /** The ids of that turn's calls of skills, whose text arrives as the user's does and can imitate it. */
  readonly skills: readonly string[];
  /** Results have come, and the user has not interrupted. */
  isAfterResults: boolean;
}

const unconfirmed = (line: Line): Line => ('user' in line ? { unconfirmed: line.user } : line);

function saidIn(text: string, speaker: (words: string) => Line): Line[] {
  const words = ownText(text);
  if (!words) return [];
  const line = speaker(words);
  return 'user' in line && words !== text.replace(INTERRUPTION, '').trim() ? [line, LEFT_OUT] : [line];
}

function linesOfUser(message: Message, since: Since, isSubagent: boolean): Line[] {
  const { isOpening, skills } = since;
  const results = blocksIn(message).filter((block) => block.type === 'tool_result');
  const skillTexts = results.filter(
    (result) => skills.includes(result.tool_use_id) && textsIn(result)[0]?.startsWith(SKILL_LAUNCHED),
  ).length;
  since.isAfterResults ||= results.length > 0;
  const lines = textsIn(message).flatMap((text, index, texts): Line[] => {
    // A slash command's expansion may hold the output of shell commands.
    if (index < skillTexts || texts[index - 1]?.startsWith('<command-message>')) return [];
    since.isAfterResults &&= !INTERRUPTION.test(text);
    const interjected = isOpening ? undefined : WHILE_WORKING.exec(text)?.[1];
    if (interjected) return saidIn(interjected, (user) => ({ user }));
    const { lines, rest } = afterReminders(text, isOpening);
    if (since.isAfterResults && results.length > 0) return lines.map(unconfirmed);
    if (isOpening && SUMMARY.test(rest)) return [...lines, COMPACTED];
    const said = [...lines, ...saidIn(rest, (words) => (isSubagent ? { task: words } : { user: words }))];
    return since.isAfterResults ? said.map(unconfirmed) : said;
  });
  return skills.length > 0 ? lines.map(unconfirmed) : lines;
}

/** The user's words and the calls so far, in order. It holds no result, and none of the model's prose or thinking. */
export function transcriptOf(messages: readonly Message[], isSubagent: boolean): Line[] {
  let since: Since = { isOpening: true, skills: [], isAfterResults: false };
  return messages.flatMap((message): Line[] => {
    if (message.role === 'user') return linesOfUser(message, since, isSubagent);
    const calls = callsIn(message);
    const skills = calls.filter(({ name }) => name === 'Skill').map(({ id }) => id);
    if (message.role === 'assistant') since = { isOpening: false, skills, isAfterResults: false };
    return calls.map(({ name, input }) => ({ tool: name, input }));
  });
}
