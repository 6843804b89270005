import type { Candidate, Config, Role, RoleTiers, Tier } from '../../ports/index.js';
import { ROLES } from '../known/roles.js';
import { usable } from './containers.js';
import { formatCandidate, pinnedLevel } from './effort.js';
import type { WrittenConfig, WrittenModel } from './grammar.js';
import { MODELS } from './models.js';
import { quote } from './problem.js';
import type { Declared, Reading } from './reading.js';
import { requireRole } from './roles.js';

/** Equal for two candidates that send the same request, as `key` and `key@default` do. */
export const slotOf = (candidate: Candidate): string => `${candidate.key}@${pinnedLevel(candidate) ?? ''}`;

export function resolveTiers(file: WrittenConfig, models: Declared<WrittenModel>, reading: Reading): Config['tiers'] {
  const resolveRanking = (role: Role, tier: Tier): Candidate[] => {
    const written = file.tiers?.get(role)?.[tier];
    const slots = new Set<string>();
    written?.forEach((candidate, index) => {
      if (candidate === null) return;
      const path = ['tiers', role, tier, index];
      if (slots.has(slotOf(candidate)))
        reading.report(path, `${quote(formatCandidate(candidate))} is already in this list. Remove one.`);
      else reading.requireDeclared(path, candidate.key, models, MODELS);
      slots.add(slotOf(candidate));
    });
    return usable(written);
  };

  const tiers: Record<Role, RoleTiers> = {};
  const ranked = [...(file.tiers?.keys() ?? [])].filter((role) => file.tiers?.get(role));
  for (const role of ranked) requireRole(['tiers', role], role, file, reading);
  for (const role of new Set([...ROLES.filter((known) => ranked.includes(known)), ...ranked]))
    tiers[role] = {
      simple: resolveRanking(role, 'simple'),
      ...(file.tiers?.get(role)?.normal && { normal: resolveRanking(role, 'normal') }),
      complex: resolveRanking(role, 'complex'),
    };
  return tiers;
}
