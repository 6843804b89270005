// Keeps a sonata config from being changed by a foreign model without the user's word.
import { isForeignCall } from '../../domain/marks/call-id.js';
import { mentionsClaude } from '../../domain/routing/model-name.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { isConfigPath, writesConfig } from '../shell/config-writes.js';
import { callerOf, type Identify } from './tools.js';

/** Claude Code's own, and those of MCP servers by their names. */
const WRITING_TOOL = /^(Write|(Multi|Notebook)?Edit)$|^mcp__.*(write|edit|create|move|rename|delete|replace|patch)/i;
const PATH_ARGUMENT = /path|file|source|destination|target/i;

function changesConfig({ tool_name: tool = '', tool_input: input = {}, cwd }: HookInput, home: string): boolean {
  if (typeof input.command === 'string' && writesConfig(input.command, cwd, home)) return true;
  const paths = Object.entries(input).flatMap(([name, value]) => (PATH_ARGUMENT.test(name) ? value : []));
  return WRITING_TOOL.test(tool) && paths.some((path) => typeof path === 'string' && isConfigPath(path, cwd, home));
}

/** What the user is asked, in every permission mode. */
export function configQuestion(input: HookInput, identify: Identify, home: string): string | undefined {
  const model = typeof input.model === 'string' && !mentionsClaude(input.model) ? input.model : undefined;
  // The client takes a stand-in for Claude.
  const standIn = isForeignCall(input.tool_use_id) ? 'The model that stands in for Claude' : undefined;
  const writer = callerOf(input, identify) ? input.agent_type : (model ?? standIn);
  return writer && changesConfig(input, home)
    ? `${writer} is about to change a sonata config, which sets its own spend caps and where your code goes. That is your decision.`
    : undefined;
}
