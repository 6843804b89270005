import type { Candidate, Config, Effort, Role, Tier } from '../../ports/index.js';
import { formatCandidate } from '../config/effort.js';
import { quote } from '../config/problem.js';
import { TIERS } from '../config/tiers.js';
import { defaultRowOf, familyOf, hasLevels, type ScoreContext } from './match.js';

/** A tier candidate with no effort level, whose model is scored by level. */
export interface BareCandidate {
  readonly role: Role;
  readonly tier: Tier;
  /** Its place in the list, from 0. */
  readonly index: number;
  readonly candidate: Candidate;
  /** From the lowest. */
  readonly levels: readonly Effort[];
  readonly default: Effort;
  /** Names the candidate, its levels, its default and the fix. */
  readonly message: string;
}

type Finding = Pick<BareCandidate, 'levels' | 'default' | 'message'>;

function examine(key: string, context: ScoreContext): Finding | undefined {
  const family = familyOf(key, context);
  const usual = defaultRowOf(family)?.effort;
  if (!usual || !hasLevels(family)) return undefined;
  const levels = family.map((row) => row.effort);
  const spell = (effort: Effort): string => quote(formatCandidate({ key, effort }));
  const asShipped = usual === 'default' ? '' : `, or ${spell('default')} to send no level`;
  const message =
    `${quote(key)} needs an effort level: it is scored at ${levels.join(', ')} (its default is ${usual}). ` +
    `Write ${spell(usual)}${asShipped}, or run \`sonata init --repropose-tiers\`.`;
  return { levels, default: usual, message };
}

/** Such a candidate would be ranked at one level and run at another, so a config that has one is refused. */
export function bareCandidates(context: ScoreContext & { readonly config: Pick<Config, 'tiers'> }): BareCandidate[] {
  return Object.keys(context.config.tiers).flatMap((role) =>
    TIERS.flatMap((tier) =>
      (context.config.tiers[role]?.[tier] ?? []).flatMap((candidate, index) => {
        const finding = candidate.effort ? undefined : examine(candidate.key, context);
        return finding ? { role, tier, index, candidate, ...finding } : [];
      }),
    ),
  );
}
