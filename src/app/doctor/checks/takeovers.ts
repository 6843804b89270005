import { isLeft } from 'fp-ts/lib/Either.js';
import { AGENT_KEYS, agentFault, type AgentUse } from '../../agents/agent-fit.js';
import type { Check } from '../check.js';
import { failure, fine } from '../finding.js';

/** The machine config names the agents, and the config in use has to serve them. */
export const checkTakeovers: Check = async ({ configFiles }, { source }) => {
  const machine = await configFiles.machine();
  if (!source || isLeft(machine)) return [];
  return (Object.keys(AGENT_KEYS) as AgentUse[]).flatMap((use) => {
    const [key, agent] = [AGENT_KEYS[use], machine.right.config.claude?.[use]];
    if (agent === undefined) return [];
    const fault = agentFault(use, agent, source.config);
    const fix = `Set \`${key}\` under [claude] in ${machine.right.path} to another agent from \`sonata agents --list\`, or remove it.`;
    return fault ? failure(key, fault, fix) : fine(key, `goes to ${agent}`);
  });
};
