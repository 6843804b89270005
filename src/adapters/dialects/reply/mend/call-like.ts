// New models bring new markup. What sonata cannot read it can still tell from a report, by its shape.
import type { JsonObject, MessagesRequest } from '../../../../ports/index.js';
import { isList, isObject } from '../../json.js';
import { toolCalled } from '../../request/tools.js';
import { overlap } from './reasoning-tags.js';
import { toolMeant } from './tool-name.js';
import { WRAPPERS } from './written-calls.js';

/** The words that may come before the tool's name, outside any tag. */
const CALL_WORD =
  /^(tools?|functions?|call(s|ing|ed)?|use|using|name|type|id|action|invoke|request|recipient|to|assistant|commentary|print|default|api|code|json|xml|python|js|javascript|yaml|text|\d+)$/i;
const WORD = /[\p{L}\d][\p{L}\d_-]*/gu;
/** The name comes within this many characters. */
const HEAD = 300;
const TAG = /<[^<>]*(>|$)|\[\/?[A-Z_]+\]|"id":\s*"[^"]*"/g;
const ARGUMENTS_FIELD = /"(arguments|parameters)"\s*:/;
const OPENERS = WRAPPERS.map(([opener]) => opener);

const wordsIn = (text: string): string[] => text.match(/[\p{L}\d]+/gu) ?? [];
const withoutTags = (text: string): string => text.replace(TAG, ' ');

/** Prose after a call makes it an example. */
function endsAsMarkup(text: string): boolean {
  if (text.startsWith('```')) return text.indexOf('```', 3) === text.length - 3;
  if (/^(tool|function|action):/i.test(text) && text.split('\n').every((line) => /^\s*[\w-]+:/.test(line))) return true;
  if (/^[-*#\d]/.test(text)) return false;
  return /[>\]}]/.test(text.slice(-1)) || (text.endsWith(')') && /^[\w.: -]{0,60}\w\(/.test(text));
}

const isUnclosed = (text: string): boolean =>
  WRAPPERS.some(([opener, closer]) => closer && text.startsWith(opener) && !text.includes(closer)) ||
  (text.startsWith('{') && !text.includes('}') && ARGUMENTS_FIELD.test(text));

function givesArguments(text: string, { properties, required }: JsonObject = {}): boolean {
  const head = text.slice(0, HEAD);
  const given = [...head.matchAll(/([\w-]+)\\?["']?\s*[:=><]/g)].map(([, name = '']) => name);
  const needsSome = isList(required) && required.length > 0;
  return (
    given.some((name) => isObject(properties) && Object.hasOwn(properties, name)) ||
    (!needsSome && /^\P{L}*(\(\)|\{\})/u.test(withoutTags(head))) ||
    /^\(["'][^\n]*["']\)\]?$/.test(text)
  );
}

/** Whether a reply is nothing but a call to a tool on offer, whole or not, in any markup. */
export function isOnlyACall(reply: string, request: MessagesRequest): boolean {
  const text = reply.trim();
  const head = text.slice(0, HEAD);
  // A tool's definition names it and its parameters too.
  if (head.includes('"properties"')) return false;
  if (/^\S*[[{]\s*"/.test(head.replace(TAG, '').trimStart()) && ARGUMENTS_FIELD.test(head) && endsAsMarkup(text)) {
    const names = [...text.matchAll(/"name"\s*:\s*"([\w.-]+)"/g)];
    if (names.some(([, name = '']) => toolCalled(request, name))) return true;
  }
  for (const { 0: word, index } of head.matchAll(WORD)) {
    const [before, after] = [text.slice(0, index), text.slice(index + word.length)];
    if (!wordsIn(withoutTags(before)).every((each) => CALL_WORD.test(each))) return false;
    if (!/^(\s*[^\s\p{L}\d]|\s*\n| \w+[=:]| with )/u.test(after.slice(0, HEAD))) continue;
    // `task` and `read` are also plain words.
    const isAnnounced = /tool|function|call|invoke|action/i.test(before);
    const tool = isAnnounced ? toolMeant(request, word) : toolCalled(request, word);
    if (!tool || (before === '' && !/^(\(|\s*[{<[])/.test(after))) continue;
    if (isUnclosed(text) || (givesArguments(after, tool.input_schema) && endsAsMarkup(text))) return true;
  }
  return false;
}

/** Whether a reply ends in a call that opens on a line of its own, outside code, and never closes. */
export function endsInOpenCall(reply: string, request: MessagesRequest): boolean {
  const start = Math.max(...OPENERS.map((opener) => reply.lastIndexOf(`\n${opener}`)));
  const rest = reply.slice(start + 1).trimEnd();
  return start >= 0 && !reply.includes('```') && rest.endsWith('}') && isUnclosed(rest) && isOnlyACall(rest, request);
}

const CALL_STARTS = [
  '{',
  '[{',
  '<',
  'functions.',
  'to=',
  'call:',
  'Action:',
  'Tool:',
  'tool:',
  'Tool call:',
  '[Tool',
  '[TOOL',
  '[Call',
  '✿',
  'functools[',
];

/** For a reply that streams live: lets text through until it may be a call. */
export class CallGate {
  isShut = false;
  #pending = '';
  #hasBegun = false;

  constructor(private readonly request: MessagesRequest) {}

  /** Returns the text that can be shown now. If that shuts the gate, `flush` gives the rest. */
  pass(more: string): string {
    if (this.#hasBegun && !this.#pending && !/[<[]/.test(more)) return more;
    const text = (this.#pending += more);
    if (!this.#hasBegun && this.#mayBeginCall(text)) return '';
    this.#hasBegun = true;
    const starts = OPENERS.map((opener) => text.indexOf(opener)).filter((at) => at >= 0);
    this.isShut = starts.length > 0;
    const end = Math.min(...(this.isShut ? starts : OPENERS.map((opener) => text.length - overlap(text, opener))));
    this.#pending = text.slice(end);
    return text.slice(0, end);
  }

  flush(): string {
    const text = this.#pending;
    this.#pending = '';
    return text;
  }

  #mayBeginCall(text: string): boolean {
    const start = text.replace(/^\s*(`{1,3}\w*\s*)?/, '').replace(/^\[\s+/, '[');
    const names = (this.request.tools ?? []).filter(({ name }) => start.slice(0, 2).includes(name.charAt(0)));
    const starts = [
      ...CALL_STARTS,
      ...OPENERS,
      ...names.flatMap(({ name }) => [`${name}(`, `[${name}(`, `${name}{`, `${name} {`, `${name}\n{`]),
    ];
    this.isShut = /^\s*```(tool|function)/.test(text) || starts.some((each) => start.startsWith(each));
    return this.isShut || (text.length < HEAD && starts.some((each) => each.startsWith(start)));
  }
}
