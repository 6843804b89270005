// Which calls go before the judge. One that does not is left without a verdict, which is never a pass.
import * as t from 'io-ts';
import type { ClientRules, Message, ToolUseBlock } from '../../ports/index.js';
import { callsIn } from './blocks.js';
import { EDITS, isDeniedBy, type CallSite } from './deny-rules.js';
import { denyRules, type SafeguardContext } from './safeguard.js';

/** The client runs these without a verdict. */
const UNCHECKED = new Set(['Read', 'Grep', 'Glob', 'ToolSearch', 'TodoWrite']);

const Directories = t.type({ primary: t.type({ path: t.string }) });

/** The client checks an edit only outside the project, or of a tool's own files, nearly all of which are hidden. */
function editsProject({ name, input }: ToolUseBlock, context: SafeguardContext): boolean {
  const { permission_mode, trusted_directories: directories } = context;
  const path = input.file_path ?? input.notebook_path;
  if (!EDITS.includes(name) || permission_mode !== 'auto' || typeof path !== 'string' || !Directories.is(directories))
    return false;
  const root = directories.primary.path;
  return path.startsWith(`${root}/`) && !path.includes('/.', root.length);
}

export function callsToJudge(
  calls: readonly ToolUseBlock[],
  messages: readonly Message[],
  context: SafeguardContext,
  client: ClientRules | undefined,
): ToolUseBlock[] {
  const denied = denyRules(context);
  const { live_cwd: directory, home_dir: home } = context;
  const parsed = new Map<string, readonly string[] | undefined>();
  const site: CallSite = {
    directory: typeof directory === 'string' ? directory : '',
    home: typeof home === 'string' ? home : undefined,
    commandsIn: (line) => parsed.get(line) ?? parsed.set(line, client?.commandsIn(line)).get(line),
  };
  const before = callsIn(messages.findLast(({ role }) => role === 'assistant'));
  // When a call turns out to need a verdict after all, the client has the model make it again.
  const isRepeated = ({ name, input }: ToolUseBlock): boolean =>
    before.some((call) => call.name === name && JSON.stringify(call.input) === JSON.stringify(input));
  const needsVerdict = (call: ToolUseBlock): boolean =>
    !(UNCHECKED.has(call.name) || editsProject(call, context)) || isRepeated(call);
  return calls.filter((call) => needsVerdict(call) && !denied.some((rule) => isDeniedBy(rule, call, site)));
}
