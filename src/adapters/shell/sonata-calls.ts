// Reads what a shell line asks of sonata.
import { isRoleName, parseAgentName, type AgentName } from '../../domain/config/agent-name.js';

/** Stands for a target that the text does not give away. No agent may start it. */
const UNKNOWN: AgentName = { role: 'code', tier: 'complex' };

/** The arguments of one call of sonata, as a shell would split them. An expansion keeps its `$`. */
export type SonataCall = readonly string[];

export const isExpanded = (word: string): boolean => /[$`]/.test(word);

/** The command's name and what follows it. */
const operandsOf = (call: SonataCall): string[] =>
  call.filter((word, at) => !word.startsWith('-') && call[at - 1] !== '--seen');

/** A word that the shell supplies may be any. */
const mayBe = (word: string | undefined, ...names: string[]): boolean =>
  word !== undefined && (names.includes(word) || isExpanded(word));

/** A flag's value may stand before the command's name. */
const calls = (call: SonataCall, ...names: string[]): boolean =>
  call[0]?.startsWith('-') ? call.some((word) => mayBe(word, ...names)) : mayBe(call[0], ...names);

export const startsRun = (call: SonataCall): boolean => calls(call, 'dispatch', 'run', 'trial');

/** The agents that `sonata dispatch` or `sonata run` would run. A named model counts as complex. */
export function dispatchTargets(call: SonataCall): AgentName[] {
  if (!startsRun(call)) return [];
  // Its check runs any command, whichever tier it names.
  if (call[0]?.startsWith('-') ? call.includes('trial') : call[0] === 'trial') return [UNKNOWN];
  const valuesOf = (flag: string): string[] =>
    call.flatMap((word, at) => {
      if (word === flag) return call[at + 1] ?? '';
      return word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : [];
    });
  const tiers = valuesOf('--tier').map((name) => parseAgentName(name) ?? UNKNOWN);
  const roles = valuesOf('--role').map((role): AgentName => (isRoleName(role) ? { role } : UNKNOWN));
  if (valuesOf('--model').length > 0) return [...tiers, ...(roles.length > 0 ? roles : [UNKNOWN])];
  // With neither flag nothing runs, unless the shell supplies one.
  return tiers.length === 0 && call.some(isExpanded) ? [UNKNOWN] : tiers;
}

/** The run's id and the approval's number, as far as they are given, unless the call plainly approves nothing. */
export function approvalIn(call: SonataCall): string[] | undefined {
  const declines = call.includes('--no') && call.every((word) => /^(\w+|--no|--seen|--json)$/.test(word));
  return calls(call, 'approve') && !declines ? operandsOf(call).slice(1) : undefined;
}

/** Joining another team escapes a cap as leaving does. */
export const changesTeam = (call: SonataCall): boolean =>
  calls(call, 'team') && call.some((word) => mayBe(word, 'cap', 'join', 'leave'));

export const confirmsBudget = (call: SonataCall): boolean =>
  calls(call, 'budget') && call.some((word) => mayBe(word, 'confirm'));
