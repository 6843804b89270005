// The agents that the machine config puts in the place of Claude Code's built-in ones.
import { loosely, parseAgentName } from '../../domain/config/agent-name.js';
import { isReadOnly } from '../../domain/known/roles.js';
import { readAgentFolder } from '../claude-code/agent-folder.js';
import { agentFolders } from '../claude-code/locations.js';
import type { Paths } from '../system/paths.js';
import { machineValue } from './machine-config.js';
import type { Identify, KnownAgent } from './tools.js';

/** Claude Code starts this one for a call that names none. */
const GENERAL = 'general-purpose';

const BUILT_IN = [
  { name: 'Explore', key: 'explore', mayWrite: false },
  { name: GENERAL, key: 'general_purpose', mayWrite: true },
];

/** The agent that takes a call of `type`, if that is a built-in agent and the one named for it can serve. */
export function replacementFor(
  type: unknown,
  identify: Identify,
  project: string,
  paths: Paths,
): KnownAgent | undefined {
  const called = typeof type === 'string' && type ? type : GENERAL;
  const builtIn = BUILT_IN.find(({ name }) => loosely(name) === loosely(called));
  const named = builtIn && machineValue(['claude', builtIn.key], paths);
  if (!builtIn || typeof named !== 'string') return undefined;
  // Where a role's lists are all equal, its one agent serves every tier.
  const agent = identify(named) ?? identify(parseAgentName(named)?.role ?? named);
  if (!agent || !(builtIn.mayWrite || isReadOnly({ writes: true, ...agent }))) return undefined;
  // An agent file of that name hides the built-in one.
  const files = agentFolders(project, paths.home).flatMap(readAgentFolder);
  return files.some(({ name }) => name === called || name === builtIn.name) ? undefined : agent;
}
