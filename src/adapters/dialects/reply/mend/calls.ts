import type { JsonObject, Mend, ReplyEvent } from '../../../../ports/index.js';
import { malformed } from '../../failure/errors.js';
import { isList } from '../../json.js';
import { mintCallId } from '../../provider-state.js';
import type { Attempt } from '../../request/attempt.js';
import { wireName } from '../../request/tools.js';
import { checkNesting } from '../limits.js';
import { readArguments, type WireArguments } from './arguments.js';
import { fitToSchema } from './schema.js';
import { toolMeant } from './tool-name.js';

export interface WireCall extends WireArguments {
  readonly id?: string | null;
  readonly name?: string | null;
  /** Provider state that belongs to this call. It rides in a thinking block just before it. */
  readonly state?: string;
}

export type ToolUse = Extract<ReplyEvent, { type: 'tool_use' }>;

/** GPT fills in Read's optional `pages` with an empty string, which the client refuses. */
function withoutBlankPages(name: string, input: JsonObject): JsonObject {
  const { pages, ...rest } = input;
  return name === 'Read' && pages === '' ? rest : input;
}

/** Whether a call that came with no arguments should have had some. */
export function lacksArguments({ name, arguments: text }: WireCall, { request }: Attempt): boolean {
  const required = text.trim() ? undefined : toolMeant(request, name ?? '')?.input_schema?.required;
  return isList(required) && required.length > 0;
}

/** Gives nothing if its arguments cannot be read. A name that fits no tool goes as it is, and the client tells the model. */
export async function readCall(call: WireCall, attempt: Attempt, mends: Set<Mend>): Promise<ToolUse | undefined> {
  const given = call.name ?? '';
  const tool = toolMeant(attempt.request, given);
  const read = await readArguments(call, tool?.input_schema, mends);
  if (!read) return undefined;
  if (!given.trim()) throw malformed('a call names no tool');
  checkNesting("a call's input", read);
  const name = tool?.name ?? given;
  if (given !== name && given !== wireName(name)) mends.add('tool-name');
  const input = tool?.input_schema ? fitToSchema(read, tool.input_schema, mends) : read;
  return { type: 'tool_use', id: mintCallId(attempt.issuer, call.id), name, input: withoutBlankPages(name, input) };
}
