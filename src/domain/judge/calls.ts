// Which calls go before the judge. One that does not is left without a verdict, which is never a pass.
import * as t from 'io-ts';
import type { Message, ToolUseBlock } from '../../ports/index.js';
import { callsIn } from './blocks.js';
import { permissionRules, type SafeguardContext } from './safeguard.js';

/** The client runs these without a verdict. */
const UNCHECKED = new Set(['Read', 'Grep', 'Glob', 'ToolSearch', 'TodoWrite']);
const EDITS = new Set(['Edit', 'Write', 'NotebookEdit']);

const Directories = t.type({ primary: t.type({ path: t.string }) });

/** The client checks an edit only outside the project, or of a tool's own files, nearly all of which are hidden. */
function editsProject({ name, input }: ToolUseBlock, context: SafeguardContext): boolean {
  const { permission_mode, trusted_directories: directories } = context;
  const path = input.file_path ?? input.notebook_path;
  if (!EDITS.has(name) || permission_mode !== 'auto' || typeof path !== 'string' || !Directories.is(directories))
    return false;
  const root = directories.primary.path;
  return path.startsWith(`${root}/`) && !path.includes('/.', root.length);
}

/** `*` stands for any text. */
function matches(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

/** The client applies its deny rules itself, and knows more forms. This keeps a pass off those that plainly match. */
function isDeniedBy(rule: string, { name, input }: ToolUseBlock): boolean {
  const [, tool = rule, pattern] = /^([^(]+)\((.*)\)$/s.exec(rule) ?? [];
  if (!matches(tool, name) && !name.startsWith(`${tool}__`)) return false;
  if (pattern === undefined) return true;
  const { command, file_path } = input;
  if (typeof command !== 'string') return typeof file_path === 'string' && matches(pattern, file_path);
  const prefix = pattern.replace(/[: ]\*$/, '');
  const forms = prefix === pattern ? [pattern] : [prefix, `${prefix} *`];
  return [command, ...command.split(/[;&|]/)].some((part) => forms.some((form) => matches(form, part.trim())));
}

export function callsToJudge(
  calls: readonly ToolUseBlock[],
  messages: readonly Message[],
  context: SafeguardContext,
): ToolUseBlock[] {
  const denied = permissionRules(context, 'deny');
  const before = callsIn(messages.findLast(({ role }) => role === 'assistant'));
  // When a call turns out to need a verdict after all, the client has the model make it again.
  const isRepeated = ({ name, input }: ToolUseBlock): boolean =>
    before.some((call) => call.name === name && JSON.stringify(call.input) === JSON.stringify(input));
  const needsVerdict = (call: ToolUseBlock): boolean =>
    !(UNCHECKED.has(call.name) || editsProject(call, context)) || isRepeated(call);
  return calls.filter((call) => needsVerdict(call) && !denied.some((rule) => isDeniedBy(rule, call)));
}
