// The ranked lists that init starts from: what was saved, brought up to date, or else what the scores propose.
import { formatCandidate } from '../../domain/config/effort.js';
import { slotOf } from '../../domain/config/rankings.js';
import { TIERS } from '../../domain/config/tiers.js';
import type { BareCandidate } from '../../domain/ranking/bare-candidates.js';
import type { Ranking } from '../../domain/ranking/rank-entries.js';
import type { Candidate, Config, ConfigEdit, RoleTiers, Tier } from '../../ports/index.js';

export interface Revision {
  readonly ranking: Ranking;
  readonly bare: readonly BareCandidate[];
  /** The keys of the models that this run adds. */
  readonly added: readonly string[];
}

const proposed = (ranking: Ranking, tier: Tier): Candidate[] => ranking[tier].map(({ candidate }) => candidate);

export const proposedTiers = (ranking: Ranking): RoleTiers => ({
  simple: proposed(ranking, 'simple'),
  normal: proposed(ranking, 'normal'),
  complex: proposed(ranking, 'complex'),
});

export const withoutRepeats = (list: readonly Candidate[]): Candidate[] =>
  list.filter((candidate, index) => list.findIndex((other) => slotOf(other) === slotOf(candidate)) === index);

/** A candidate that needs a level gets its best-placed one in this tier, or else its default. */
export function withLevel(candidate: Candidate, tier: Tier, { ranking, bare }: Omit<Revision, 'added'>): Candidate {
  const refused = candidate.effort ? undefined : bare.find((each) => each.candidate.key === candidate.key);
  if (!refused) return candidate;
  return proposed(ranking, tier).find(({ key }) => key === candidate.key) ?? { ...candidate, effort: refused.default };
}

/** A saved order never changes. New models join its end, in the tiers that the ranking has them in. */
export function revisedTiers(saved: RoleTiers, revision: Revision): RoleTiers {
  const revise = (tier: Tier, list: readonly Candidate[]): Candidate[] =>
    withoutRepeats([
      ...list.map((candidate) => withLevel(candidate, tier, revision)),
      ...proposed(revision.ranking, tier).filter(({ key }) => revision.added.includes(key)),
    ]);
  return {
    simple: revise('simple', saved.simple),
    ...(saved.normal && { normal: revise('normal', saved.normal) }),
    complex: revise('complex', saved.complex),
  };
}

export const tierEdits = (tiers: Config['tiers']): ConfigEdit[] =>
  Object.entries(tiers).flatMap(([role, lists]) =>
    TIERS.flatMap((tier) => {
      const value = lists[tier]?.map(formatCandidate);
      return value ? [{ path: ['tiers', role, tier], value }] : [];
    }),
  );
