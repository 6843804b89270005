// Holds a read-only agent to what this machine grants its role. Its file may have been generated on another.
import { formatAgentName, type AgentName } from '../../domain/config/agent-name.js';
import { isReadOnly } from '../../domain/known/roles.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { fieldsOf, itemsOf } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { machineValue } from './machine-config.js';
import { callerOf, type Identify, type KnownAgent } from './tools.js';

function granted({ role }: AgentName, key: 'skills' | 'mcp_tools', paths: Paths): readonly unknown[] {
  const table = fieldsOf(machineValue(['roles', role], paths));
  return isReadOnly({ role, writes: table.writes === true }) ? itemsOf(table[key]) : [];
}

const notGranted = (agent: AgentName, what: string, key: string, { machineConfig }: Paths): string =>
  `${formatAgentName(agent)} is read-only, and ${what} is not among the ${key} of [roles.${agent.role}] in ${machineConfig}.`;

export function mcpRefusal(input: HookInput, identify: Identify, paths: Paths): string | undefined {
  const { tool_name: tool = '' } = input;
  const caller = tool.startsWith('mcp__') ? callerOf(input, identify) : undefined;
  if (!caller || !isReadOnly(caller)) return undefined;
  const server = tool.split('__', 2).join('__');
  const tools = granted(caller, 'mcp_tools', paths);
  if ([tool, server, `${server}__*`].some((name) => tools.includes(name))) return undefined;
  return `${notGranted(caller, tool, 'mcp_tools', paths)} Work without it, and say so in your report.`;
}

/** Claude Code loads an agent's skills as it starts, so there is no later call to refuse. */
export function skillRefusal(callee: KnownAgent, paths: Paths): string | undefined {
  if (!callee.skills?.length || !isReadOnly(callee)) return undefined;
  const skills = granted(callee, 'skills', paths);
  const skill = callee.skills.find((each) => !skills.includes(each));
  return (
    skill &&
    `${notGranted(callee, `its skill ${skill}`, 'skills', paths)} Do the work yourself, and tell the user to add it there or to run \`sonata sync\`.`
  );
}
