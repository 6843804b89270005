import { formatAgentName, isReadOnly, isRole, parseAgentName, ROLES, TIERS, type AgentName } from '../tiers.js';

/** By tier, and within a tier read-only below writing. A collapsed or auto agent may run as complex. */
function rankOf({ role, tier }: AgentName): number {
  const step = TIERS.indexOf(tier === undefined || tier === 'auto' ? 'complex' : tier);
  return 2 * step + (isReadOnly(role) ? 0 : 1);
}

/** Every step goes down a finite order, so nesting ends. */
export const mayStart = (caller: AgentName, callee: AgentName): boolean =>
  rankOf(callee) < rankOf(caller) && (isReadOnly(callee.role) || !isReadOnly(caller.role));

const TIER_AGENTS = TIERS.flatMap((tier) => ROLES.map((role): AgentName => ({ role, tier })));

export const mayDelegate = (caller: AgentName): boolean => TIER_AGENTS.some((callee) => mayStart(caller, callee));

/** What a sonata agent is told when it may not start `callee`, which is undefined for any agent but sonata's. */
export function delegationRefusal(caller: AgentName, callee: AgentName | undefined): string | undefined {
  if (callee && mayStart(caller, callee)) return undefined;
  const target = callee ? formatAgentName(callee) : "an agent that is not one of sonata's";
  const below = TIER_AGENTS.filter((agent) => mayStart(caller, agent)).map(formatAgentName);
  const choice = below.length > 0 ? `, or give a part of it to one of these, if listed: ${below.join(', ')}` : '';
  return `${formatAgentName(caller)} may not start ${target}. Do the work yourself${choice}.`;
}

/** Stands for a target that the text does not give away. No agent may start it. */
const UNKNOWN: AgentName = { role: 'code', tier: 'complex' };

function targetsOf(line: string): AgentName[] {
  const valuesOf = (flag: string): string[] =>
    [...line.matchAll(new RegExp(String.raw`--${flag}(?:=|\s+)([\w-]*)`, 'g'))].map(([, value = '']) => value);
  const tiers = valuesOf('tier').map((name) => parseAgentName(name) ?? UNKNOWN);
  const roles = valuesOf('role').map((role): AgentName => (isRole(role) ? { role } : UNKNOWN));
  const hasModel = valuesOf('model').length > 0;
  if (hasModel) return [...tiers, ...(roles.length > 0 ? roles : [UNKNOWN])];
  // With neither flag nothing runs, unless the shell supplies one.
  return tiers.length === 0 && line.includes('$') ? [UNKNOWN] : tiers;
}

/**
 * What follows each call of one of sonata's `commands` in a shell command. It reads the text without its quotes, so
 * that a call inside `sh -c` or behind `npx` counts too.
 */
function callsOf(commands: string, text: string): string[] {
  const call = new RegExp(String.raw`\bsonata(?:\.js|@[\w.]+)?[)\`]?\s+(?:--[\w=]+\s+){0,9}(?:${commands})\b`);
  return text
    .replace(/\\\n|["'\\]/g, '')
    .split(call)
    .slice(1);
}

export const startsRun = (command: string): boolean => callsOf('dispatch|run', command).length > 0;

/** The agents that a shell command would run by `sonata dispatch` or `sonata run`. A named model counts as complex. */
export const dispatchTargets = (command: string): AgentName[] => callsOf('dispatch|run', command).flatMap(targetsOf);

/** The words of each `sonata approve` in a shell command, unless it plainly declines. */
export const approvalsIn = (command: string): string[][] =>
  callsOf('approve', command)
    .map((rest) =>
      rest
        .split(/[;&|\n]/, 1)
        .join()
        .trim()
        .split(/\s+/),
    )
    .filter((words) => !(words.includes('--no') && words.every((word) => /^(\w+|--no|--json)$/.test(word))));
