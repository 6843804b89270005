// Open models write their calls as markup, which a gateway's own parser sometimes lets through as text.
import type { Json, JsonObject, MessagesRequest } from '../../../../ports/index.js';
import { fieldsOf, parseJson } from '../../../system/outside-data.js';
import { malformed } from '../../failure/errors.js';
import { isList, isObject } from '../../json.js';
import { LIMITS } from '../limits.js';
import type { WireCall } from './calls.js';
import { parseLoosely } from './loose-json.js';
import { isInMarkdownQuote } from './quoted.js';
import { toolMeant } from './tool-name.js';

/** Those with no closer end with their JSON. */
export const WRAPPERS = [
  ['<tool_call>', '</tool_call>'], // Hermes, Qwen, GLM
  ['<tool_calls>', '</tool_calls>'],
  ['<function=', '</function>'], // Qwen without its wrapper, Llama
  ['<minimax:tool_call>', '</minimax:tool_call>'],
  ['<seed:tool_call>', '</seed:tool_call>'],
  ['<function_calls>', '</function_calls>'],
  ['<｜DSML｜function_calls>', '</｜DSML｜function_calls>'], // DeepSeek
  ['<｜DSML｜tool_calls>', '</｜DSML｜tool_calls>'],
  ['<｜tool▁calls▁begin｜>', '<｜tool▁calls▁end｜>'],
  ['<|tool_calls_section_begin|>', '<|tool_calls_section_end|>'], // Kimi
  ['<|tool_call>', '<tool_call|>'], // Gemma
  ['<|channel|>commentary to=', '<|call|>'], // gpt-oss
  ['<|channel|>commentary to=', ''],
  ['[TOOL_CALLS]', ''], // Mistral
  ['<|python_tag|>', ''], // Llama
] as const;

const CALL_START = new RegExp(
  [
    /<function=([\w.-]+)>/,
    /<(?:｜DSML｜)?invoke name="([\w.-]+)">/,
    /<\|tool_call_begin\|>\s*([\w.-]+):\d+/,
    /<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?([\w.-]+)/,
    /^<tool_call>\s*([\w.-]+)\s*(?=<)/,
    /^(?:<\|tool_call>call:|<\|channel\|>commentary to=|\[TOOL_CALLS\])([\w.-]+)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const PARAMETER =
  /<parameter=([^<>]+)>|<(?:｜DSML｜)?parameter name="([^"<>]+)"[^<>]*>|<arg_key>([^<>]+)<\/arg_key>\s*<arg_value>/g;
const PARAMETER_END = /<\/(?:｜DSML｜)?parameter>|<\/arg_value>/;
const JSON_ARGUMENTS = /^(?:\s|<[|｜][^<>]*>|\[ARGS\]|`|json)*(\{.*\})(?:\s|`|<[^<>]*>)*$/s;
const GEMMA_STRING = /<\|"\|>(.*?)<\|"\|>/gs;
const CALL_FIELDS = /^(name|tool|tool_name|function|type|id|arguments|parameters|input|args)$/;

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
  if (json !== undefined) return json.replace(GEMMA_STRING, (_, text: string) => JSON.stringify(text));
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

/** Nothing, unless all of `json` is calls. */
function callsInJson(json: Json | undefined): WireCall[] {
  if (isList(json)) {
    const calls = json.map((item) => (isList(item) ? [] : callsInJson(item)));
    return calls.every(({ length }) => length > 0) ? calls.flat() : [];
  }
  if (!isObject(json)) return [];
  if (isList(json.tool_calls) && !json.content) return callsInJson(json.tool_calls);
  if (!Object.keys(json).every((field) => CALL_FIELDS.test(field))) return [];
  if (isObject(json.function)) return callsInJson(json.function);
  const name = json.name ?? json.tool ?? json.tool_name ?? json.function;
  const input = json.arguments ?? json.parameters ?? json.input ?? json.args;
  const text = typeof input === 'string' ? input : JSON.stringify(input);
  return typeof name === 'string' ? [{ name, arguments: input === undefined ? '' : text }] : [];
}

async function callsIn(markup: string, inner: string, request: MessagesRequest): Promise<WireCall[]> {
  const isJson = /^\s*[[{]/.test(inner);
  const calls = isJson
    ? callsInJson(await parseLoosely(inner))
    : sections(markup, CALL_START).map(({ name, body }) => ({
        name,
        arguments: argumentsIn(body, toolMeant(request, name)?.input_schema),
      }));
  if (calls.length === 0 && /"name"\s*:/.test(inner))
    throw malformed('the model wrote a call as text, and it cannot be read');
  return calls;
}

/** Data and a tool's definition have a `name` too, but not the tool's own arguments. */
function hasArgumentsOfItsTool({ name, arguments: text }: WireCall, request: MessagesRequest): boolean {
  const input = parseJson(text);
  if (!isObject(input)) return text.trimStart().startsWith('{');
  const known = Object.keys(fieldsOf(toolMeant(request, name ?? '')?.input_schema?.properties));
  if (isObject(input.properties) && !known.includes('properties')) return false;
  const given = Object.keys(input);
  return given.length === 0 || known.length === 0 || given.some((field) => known.includes(field));
}

/** The marks in an earlier call's arguments quote nothing. */
const followsCall = (before: string): boolean =>
  WRAPPERS.some(([, closer]) => before.trimEnd().endsWith(closer || '}'));

/**
 * Takes calls off the end of a reply. Markup that prose follows, that Markdown quotes, or that names no tool on offer,
 * stays text. So does bare JSON, unless it is all that there is.
 */
export async function splitWrittenCalls(
  reply: string,
  request: MessagesRequest,
  shownText: string,
): Promise<{ text: string; calls: WireCall[] }> {
  const areOnOffer = (found: readonly WireCall[]): boolean =>
    found.length > 0 && found.every(({ name }) => toolMeant(request, name ?? ''));
  if (/^\s*(```(json)?\s+)?(\[\s*)?\{/.test(reply)) {
    const found = callsInJson(await parseLoosely(reply));
    if (areOnOffer(found) && found.every((call) => hasArgumentsOfItsTool(call, request)))
      return { text: '', calls: found };
  }
  const calls: WireCall[] = [];
  let text = reply;
  while (calls.length <= LIMITS.calls) {
    const rest = text.trimEnd();
    const wrapper = WRAPPERS.find(
      ([opener, closer]) => (closer ? rest.endsWith(closer) : /[}\]]/.test(rest.slice(-1))) && rest.includes(opener),
    );
    if (!wrapper) break;
    const [opener, closer] = wrapper;
    const start = rest.lastIndexOf(opener);
    const inner = rest.slice(start + opener.length, rest.length - closer.length);
    const before = rest.slice(0, start);
    if (isInMarkdownQuote(shownText + before) && !followsCall(before)) return { text: reply, calls: [] };
    // With no closer to end the reply, a marker that a sentence follows is only spoken of.
    if (!closer && /^([,.:;)"']| \p{L}+[ ,.])/u.test(inner)) break;
    const found = await callsIn(rest.slice(start), inner, request);
    if (!areOnOffer(found)) break;
    calls.unshift(...found);
    text = before.trimEnd();
  }
  return { text, calls };
}
