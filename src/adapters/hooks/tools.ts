// What the hook makes of a tool call.
import { RELAY_MODEL } from '../../app/agents/relay.js';
import { ALIAS_PREFIX, MILLION_SUFFIX, parseAgentName, type AgentName } from '../../domain/config/agent-name.js';
import { delegationRefusal } from '../../domain/delegation/delegation.js';
import { ROLES } from '../../domain/known/roles.js';
import type { AgentFile } from '../../ports/index.js';
import { frontmatterField, readAgentFolder } from '../claude-code/agent-folder.js';
import { HookInput } from '../claude-code/hook-input.js';
import { agentFolders } from '../claude-code/locations.js';
import { sonataCallsIn } from '../shell/commands.js';
import { dispatchTargets } from '../shell/sonata-calls.js';

export interface KnownAgent extends AgentName {
  readonly isRelay?: boolean;
}

/** Which of sonata's agents a name stands for in this session, if any. */
export type Identify = (name: string) => KnownAgent | undefined;

/** Claude Code's own, which differ from two of sonata's only by case. */
const BUILT_IN = ['Explore', 'Plan'];

/** Claude Code takes `Code Simple` for `code-simple` when no agent has that very name. */
const loosely = (name = ''): string => name.toLowerCase().replace(/[\s_-]/g, '');

export function identifyIn(directory: string, home: string): Identify {
  let files: AgentFile[] | undefined;
  return (name) => {
    if (BUILT_IN.includes(name) || !ROLES.some((role) => loosely(name).startsWith(role))) return undefined;
    files ??= agentFolders(directory, home).flatMap(readAgentFolder);
    const file = files.find((each) => each.name === name) ?? files.find((each) => loosely(each.name) === loosely(name));
    const agent = file?.isOwned ? parseAgentName(file.name ?? '') : undefined;
    return agent && { ...agent, isRelay: frontmatterField(file?.text ?? '', 'model') === RELAY_MODEL };
  };
}

export function callerOf({ agent_type: name, model }: HookInput, identify: Identify): KnownAgent | undefined {
  if (name === undefined) return undefined;
  // Its alias gives away an agent whose file has gone since it started.
  const isOnOwnAlias = model === ALIAS_PREFIX + name || model === ALIAS_PREFIX + name + MILLION_SUFFIX;
  return isOnOwnAlias ? parseAgentName(name) : identify(name);
}

export function calleeOf({ tool_input: input }: HookInput, identify: Identify): KnownAgent | undefined {
  return typeof input?.subagent_type === 'string' ? identify(input.subagent_type) : undefined;
}

export function refusalOf(input: HookInput, identify: Identify): string | undefined {
  const { command } = input.tool_input ?? {};
  const dispatched = typeof command === 'string' ? sonataCallsIn(command).flatMap(dispatchTargets) : [];
  const callees = input.tool_name === 'Agent' ? [calleeOf(input, identify)] : dispatched;
  const caller = callees.length > 0 ? callerOf(input, identify) : undefined;
  return caller && callees.map((callee) => delegationRefusal(caller, callee)).find(Boolean);
}
