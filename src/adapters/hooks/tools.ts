// What the hook makes of a tool call.
import { basename } from 'node:path';
import { WRITES_FIELD } from '../../app/agents/agent-file.js';
import { RELAY_MODEL } from '../../app/agents/relay.js';
import {
  ALIAS_PREFIX,
  formatAgentName,
  loosely,
  MILLION_SUFFIX,
  parseAgentName,
  type AgentName,
} from '../../domain/config/agent-name.js';
import { delegationRefusal } from '../../domain/delegation/delegation.js';
import { KNOWN_ROLES } from '../../domain/known/roles.js';
import type { AgentFile } from '../../ports/index.js';
import { agentPathsIn, frontmatterField, readAgent } from '../claude-code/agent-folder.js';
import { HookInput } from '../claude-code/hook-input.js';
import { agentFolders } from '../claude-code/locations.js';
import { sonataCallsIn } from '../shell/commands.js';
import { dispatchTargets } from '../shell/sonata-calls.js';
import { itemsOf, parseJson } from '../system/outside-data.js';

export interface KnownAgent extends AgentName {
  readonly isRelay?: boolean;
  readonly skills?: readonly string[];
}

export interface Identify {
  /** Which of sonata's agents a name stands for in this session, if any. */
  (name: string): KnownAgent | undefined;
  readonly all: () => KnownAgent[];
}

/** Claude Code's own, which differ from two of sonata's only by case. */
const BUILT_IN = ['Explore', 'Plan'];

function agentIn({ isOwned, name = '', text }: AgentFile): KnownAgent | undefined {
  const agent = isOwned ? parseAgentName(name) : undefined;
  const writes = frontmatterField(text, WRITES_FIELD);
  const isRelay = frontmatterField(text, 'model') === RELAY_MODEL;
  const skills = itemsOf(parseJson(frontmatterField(text, 'skills') ?? '[]')).map(String);
  return (
    agent && {
      ...agent,
      isRelay,
      skills,
      ...((writes === 'true' || writes === 'false') && { writes: writes === 'true' }),
    }
  );
}

export function identifyIn(directory: string, home: string): Identify {
  let paths: string[] | undefined;
  let files: AgentFile[] | undefined;
  function identify(name: string): KnownAgent | undefined {
    if (BUILT_IN.includes(name)) return undefined;
    paths ??= agentFolders(directory, home).flatMap(agentPathsIn);
    // Sonata's files are named after their agents, so most other names cost no reading.
    if (!paths.some((path) => loosely(basename(path, '.md')) === loosely(name))) return undefined;
    files ??= paths.map(readAgent);
    const file = files.find((each) => each.name === name) ?? files.find((each) => loosely(each.name) === loosely(name));
    return file && agentIn(file);
  }
  const names = (): string[] =>
    agentFolders(directory, home)
      .flatMap(agentPathsIn)
      .map((path) => basename(path, '.md'));
  return Object.assign(identify, { all: () => [...new Set(names())].flatMap((name) => identify(name) ?? []) });
}

/** Whether a role that is not built in writes is in its agents' files. */
function asGenerated(agent: AgentName, identify: Identify): AgentName {
  if (KNOWN_ROLES.has(agent.role)) return agent;
  const found = identify(formatAgentName(agent)) ?? identify(formatAgentName({ ...agent, tier: 'complex' }));
  return { ...agent, writes: found?.role === agent.role ? found.writes : undefined };
}

export function callerOf({ agent_type: name, model }: HookInput, identify: Identify): KnownAgent | undefined {
  if (name === undefined) return undefined;
  // Its alias gives away an agent whose file has gone since it started.
  const isOnOwnAlias = model === ALIAS_PREFIX + name || model === ALIAS_PREFIX + name + MILLION_SUFFIX;
  const agent = isOnOwnAlias ? parseAgentName(name) : undefined;
  return agent ? asGenerated(agent, identify) : identify(name);
}

export function calleeOf({ tool_input: input }: HookInput, identify: Identify): KnownAgent | undefined {
  return typeof input?.subagent_type === 'string' ? identify(input.subagent_type) : undefined;
}

export function refusalOf(input: HookInput, identify: Identify): string | undefined {
  const { command } = input.tool_input ?? {};
  const dispatched = typeof command === 'string' ? sonataCallsIn(command).flatMap(dispatchTargets) : [];
  const callees =
    input.tool_name === 'Agent' ? [calleeOf(input, identify)] : dispatched.map((each) => asGenerated(each, identify));
  const caller = callees.length > 0 ? callerOf(input, identify) : undefined;
  return caller && callees.map((callee) => delegationRefusal(caller, callee, identify.all)).find(Boolean);
}
