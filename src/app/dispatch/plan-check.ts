import { right } from 'fp-ts/lib/Either.js';
import { formatAgentName } from '../../domain/config/agent-name.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { TIERS } from '../../domain/config/tiers.js';
import { mayStart } from '../../domain/delegation/delegation.js';
import type { HigherTier, LoadedConfig, Result, RunCheck, RunOrder } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import type { Caller } from './caller.js';
import { candidatesFor } from './choose-candidates.js';

const LONGEST_COMMAND = 4000;

/** Each with the candidates that no lower tier has. Only the hook knows a subagent's place, so its run stays in its tier. */
function higherTiers({ role, tier, candidates }: RunOrder, caller: Caller, source: LoadedConfig): HigherTier[] {
  if (!tier || caller.mayBeSubagent) return [];
  const seen = new Set(candidates.map(formatCandidate));
  return TIERS.slice(TIERS.indexOf(tier) + 1).flatMap((higher) => {
    if (!source.config.tiers[role]?.[higher]) return [];
    const found = candidatesFor({ tier: formatAgentName({ role, tier: higher }) }, source);
    if (found._tag === 'Left' || (caller.agent && !mayStart(caller.agent, found.right.agent))) return [];
    const fresh = found.right.candidates.filter((candidate) => !seen.has(formatCandidate(candidate)));
    for (const candidate of fresh) seen.add(formatCandidate(candidate));
    return fresh.length > 0 ? [{ tier: higher, alias: found.right.alias, candidates: fresh }] : [];
  });
}

/** Decided from who calls and never from the command line's look, so no spelling of the flag avoids the approval. */
export function planCheck(command: string, order: RunOrder, caller: Caller, source: LoadedConfig): Result<RunCheck> {
  if (!command.trim() || command.length > LONGEST_COMMAND)
    return fail('bad-input', `--check takes a command of up to ${LONGEST_COMMAND} characters, such as "npm test".`);
  if (order.access === 'read-only')
    return fail('bad-input', '--check runs a command, which a read-only run may not do. Leave it out.');
  const needsApproval = caller.grants.length > 0 && order.access !== 'full';
  return right({ command, needsApproval, higherTiers: higherTiers(order, caller, source) });
}
