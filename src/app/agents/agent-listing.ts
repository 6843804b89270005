import { formatAgentName, MILLION_SUFFIX } from '../../domain/config/agent-name.js';
import { tiersOf } from '../../domain/config/tiers.js';
import { tierAgents, type RankedCandidate, type TierAgent } from '../../domain/delegation/agents.js';
import { bareCandidates } from '../../domain/ranking/bare-candidates.js';
import { shownIn } from '../../domain/ranking/figures.js';
import type { ScoreContext } from '../../domain/ranking/match.js';
import type { Candidate, Config, ListedCandidate, ListedTier, Role, Tier } from '../../ports/index.js';

export type ScoredConfig = ScoreContext & { readonly config: Config };

export interface ListedAgent extends TierAgent {
  readonly tier?: Tier;
  readonly candidates: readonly (RankedCandidate & ListedCandidate)[];
  /** The source of its scores, if it has any. */
  readonly credit?: string;
}

export function listedAgents(context: ScoredConfig): ListedAgent[] {
  const shown = shownIn(context);
  return tierAgents(context.config).map((agent) => {
    const saved = context.config.tiers[agent.role]?.[agent.tier ?? 'complex'] ?? [];
    const rows = saved.map(shown);
    const candidates = agent.candidates.map((candidate, index) => ({ ...candidate, ...rows[index] }));
    const hasScores = rows.some(({ score }) => score !== undefined);
    return { ...agent, candidates, credit: hasScores ? context.scores?.credit : undefined };
  });
}

export const creditOf = (listed: readonly { readonly credit?: string }[]): string | undefined =>
  listed.find(({ credit }) => credit !== undefined)?.credit;

export interface EditableList extends ListedTier {
  readonly role: Role;
  readonly tier: Tier;
  readonly saved: readonly Candidate[];
  readonly credit?: string;
}

/** Each list by itself, also where a role's equal lists make one agent. */
export function editableLists(context: ScoredConfig): EditableList[] {
  const refused = bareCandidates(context);
  return listedAgents(context).flatMap(({ role, tier: own, alias, candidates, credit }) => {
    const lists = context.config.tiers[role];
    if (!lists) return [];
    return (own ? [own] : tiersOf(lists)).map((tier) => {
      const bare = refused.filter((found) => found.role === role && found.tier === tier);
      const notes = [
        ...(alias.endsWith(MILLION_SUFFIX) ? [MILLION_SUFFIX] : []),
        ...(own ? [] : [`one agent, ${role}, while its lists are equal`]),
        ...bare.map(({ candidate }) => `${candidate.key} needs an effort level`),
      ];
      return { name: formatAgentName({ role, tier }), role, tier, saved: lists[tier] ?? [], candidates, notes, credit };
    });
  });
}
