import type { JsonObject, MessagesRequest, Tool, ToolChoice } from '../../../ports/index.js';
import { digest } from '../provider-state.js';
import type { Attempt } from './attempt.js';
import { toolSchema } from './schema.js';

const VALID_NAME = /^[a-zA-Z_][\w-]{0,63}$/;

/** The client lists this only to switch on Anthropic's tool search. */
export const isPlaceholder = ({ name }: Tool): boolean => name === 'DeferredToolPlaceholder';

/** A name that every provider takes. */
export function wireName(name: string): string {
  if (VALID_NAME.test(name)) return name;
  const plain = name.replace(/[^\w-]/g, '_').replace(/^(?![a-zA-Z_])/, '_');
  return `${plain.slice(0, 55)}_${digest(name, 8)}`;
}

/** The client's tool that the model means by `name`. */
export const toolCalled = ({ tools }: MessagesRequest, name: string): Tool | undefined =>
  tools?.find((tool) => wireName(tool.name) === name);

export interface FunctionTool {
  readonly name: string;
  readonly description?: string;
  readonly parameters: JsonObject;
}

const isFunction = (tool: Tool): boolean =>
  !isPlaceholder(tool) && (tool.input_schema !== undefined || (tool.type ?? 'custom') === 'custom');

/** The tools that the client runs. A deferred tool is listed only once a search has loaded it, so all of them go. */
export const functionTools = ({ request, quirks }: Attempt): FunctionTool[] =>
  (request.tools ?? []).filter(isFunction).map(({ name, description, input_schema = {} }) => ({
    name: wireName(name),
    description: description?.toWellFormed(),
    parameters: toolSchema(input_schema, quirks.schemas),
  }));

/** The client's choice, where it is not the default and the model can follow it. */
export function toolChoiceFor({ request, quirks, level, optional }: Attempt): ToolChoice | undefined {
  const choice = request.tool_choice;
  if (!choice || choice.type === 'auto' || !request.tools?.some(isFunction)) return undefined;
  if (choice.type === 'none') return choice;
  if (!quirks.forcesToolsWhileThinking && level !== 'none') return undefined;
  return optional('tool_choice', choice.type === 'tool' ? { ...choice, name: wireName(choice.name) } : choice);
}

/** OpenAI's `parallel_tool_calls`. */
export const parallelCallsFor = ({ request, optional }: Attempt): false | undefined =>
  request.tool_choice?.disable_parallel_tool_use && request.tools?.some(isFunction)
    ? optional('parallel_tool_calls', false)
    : undefined;
