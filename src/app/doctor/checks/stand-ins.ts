import { isLeft } from 'fp-ts/lib/Either.js';
import type { Check } from '../check.js';
import { failure, fine } from '../finding.js';
import { STAND_IN_KEYS, standInFault, type StandIn } from '../stand-in-fit.js';

/** The machine config names the agents, and the config in use has to serve them. */
export const checkStandIns: Check = async ({ configFiles }, { source }) => {
  const machine = await configFiles.machine();
  if (!source || isLeft(machine)) return [];
  return (Object.keys(STAND_IN_KEYS) as StandIn[]).flatMap((use) => {
    const [key, agent] = [STAND_IN_KEYS[use], machine.right.config.claude?.[use]];
    if (agent === undefined) return [];
    const fault = standInFault(use, agent, source.config);
    const fix = `Set \`${key}\` under [claude] in ${machine.right.path} to another agent from \`sonata agents --list\`, or remove it.`;
    return fault ? failure(key, fault, fix) : fine(key, `goes to ${agent}`);
  });
};
