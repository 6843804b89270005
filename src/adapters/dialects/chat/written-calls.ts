// Open models write their calls as markup, which a gateway's own parser sometimes lets through as text.
import type { Json, JsonObject, MessagesRequest } from '../../../ports/index.js';
import { parseJson } from '../../system/outside-data.js';
import { malformed } from '../failure/errors.js';
import { isObject } from '../json.js';
import type { WireCall } from '../reply/writer.js';
import { toolCalled } from '../request/tools.js';

const WRAPPERS = [
  ['<tool_call>', '</tool_call>'], // Hermes, Qwen, GLM
  ['<function=', '</function>'], // Qwen, without its wrapper
  ['<minimax:tool_call>', '</minimax:tool_call>'],
  ['<function_calls>', '</function_calls>'],
  ['<｜DSML｜function_calls>', '</｜DSML｜function_calls>'], // DeepSeek
  ['<｜DSML｜tool_calls>', '</｜DSML｜tool_calls>'],
  ['<|tool_calls_section_begin|>', '<|tool_calls_section_end|>'], // Kimi
] as const;

const CALL_START =
  /<function=([\w.-]+)>|<(?:｜DSML｜)?invoke name="([\w.-]+)">|<\|tool_call_begin\|>\s*(?:functions\.)?([\w.-]+):\d+|^<tool_call>\s*([\w.-]+)\s*(?=<)/g;
const PARAMETER =
  /<parameter=([^<>]+)>|<(?:｜DSML｜)?parameter name="([^"<>]+)"[^<>]*>|<arg_key>([^<>]+)<\/arg_key>\s*<arg_value>/g;
const PARAMETER_END = /<\/(?:｜DSML｜)?parameter>|<\/arg_value>/;
const JSON_ARGUMENTS = /^\s*(?:<\|tool_call_argument_begin\|>\s*)?(\{.*\})/s;

/** The stretches of `text` that each match of `starts` begins, with the name that the match captured. */
function sections(text: string, starts: RegExp): { name: string; body: string }[] {
  const matches = [...text.matchAll(starts)];
  return matches.map((match, at) => ({
    name: match.slice(1).find(Boolean) ?? '',
    body: text.slice(match.index + match[0].length, matches[at + 1]?.index),
  }));
}

/** Markup has only strings, so the tool's schema says which values are JSON. */
function typed(text: string, property: Json | undefined): Json {
  const value = text.replace(/^\n|\n$/g, '');
  const takesText = !isObject(property) || JSON.stringify([property.type, property.anyOf]).includes('"string"');
  return takesText ? value : (parseJson(value) ?? value);
}

function argumentsIn(body: string, schema: JsonObject | undefined): string {
  const json = JSON_ARGUMENTS.exec(body)?.[1];
  if (json !== undefined) return json;
  const properties = isObject(schema?.properties) ? schema.properties : {};
  const entries = sections(body, PARAMETER).map(({ name, body: rest }) => {
    const [value = '', ...after] = rest.split(PARAMETER_END);
    if (after.length !== 1) throw malformed('the model wrote a call as text, and its arguments cannot be told apart');
    return [name, typed(value, properties[name])];
  });
  if (entries.length === 0 && body.replace(/<[^<>]*>/g, '').trim())
    throw malformed('the model wrote a call as text, and its arguments cannot be read');
  return JSON.stringify(Object.fromEntries(entries));
}

function callsIn(markup: string, inner: string, request: MessagesRequest): WireCall[] {
  const json = parseJson(inner);
  if (isObject(json) && typeof json.name === 'string') {
    const input = json.arguments ?? json.parameters ?? {};
    return [{ name: json.name, arguments: typeof input === 'string' ? input : JSON.stringify(input) }];
  }
  const calls = inner.trimStart().startsWith('{') ? [] : sections(markup, CALL_START);
  if (calls.length === 0 && /"name"\s*:/.test(inner))
    throw malformed('the model wrote a call as text, and it cannot be read');
  return calls.map(({ name, body }) => ({
    name,
    arguments: argumentsIn(body, toolCalled(request, name)?.input_schema),
  }));
}

/** Takes calls off the end of a reply. Markup that prose follows, or that names no tool on offer, is only quoted. */
export function splitWrittenCalls(reply: string, request: MessagesRequest): { text: string; calls: WireCall[] } {
  const calls: WireCall[] = [];
  let text = reply;
  for (;;) {
    const rest = text.trimEnd();
    const wrapper = WRAPPERS.find(([opener, closer]) => rest.endsWith(closer) && rest.includes(opener));
    if (!wrapper) break;
    const [opener, closer] = wrapper;
    const start = rest.lastIndexOf(opener);
    const found = callsIn(rest.slice(start), rest.slice(start + opener.length, -closer.length), request);
    if (found.length === 0 || !found.every(({ name }) => toolCalled(request, name ?? ''))) break;
    calls.unshift(...found);
    text = rest.slice(0, start).trimEnd();
  }
  return { text, calls };
}

/** Lets text through until it may be the start of a call. */
export class MarkupGate {
  held = '';
  #isShut = false;

  /** Returns the text that can be shown now. */
  pass(more: string): string {
    if (!this.held && !more.includes('<')) return more;
    const text = (this.held += more);
    if (this.#isShut) return '';
    for (let at = text.indexOf('<'); at >= 0; at = text.indexOf('<', at + 1)) {
      this.#isShut = WRAPPERS.some(([opener]) => text.startsWith(opener, at));
      const mayOpen = WRAPPERS.some(
        ([opener]) => text.length - at < opener.length && opener.startsWith(text.slice(at)),
      );
      if (!this.#isShut && !mayOpen) continue;
      this.held = text.slice(at);
      return text.slice(0, at);
    }
    this.held = '';
    return text;
  }
}
