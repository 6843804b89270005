import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { Candidate, LoadedConfig, Role, RouteKind, Tier } from '../../ports/index.js';
import { fallbackTier } from '../classifier/decision.js';
import { ALIAS_PREFIX, aliasOf, CLAUDE_PREFIX, MILLION_SUFFIX, parseAgentName } from '../config/agent-name.js';
import { parseCandidate, withoutEffort } from '../config/effort.js';
import { rolesOf } from '../config/roles.js';
import { didYouMean } from '../config/suggest.js';
import { isCollapsed, tiersOf } from '../config/tiers.js';
import type { Refusal } from './refusal.js';

/** The ranked candidates that a request's `model` stands for. */
export interface CandidateList {
  readonly alias: string;
  readonly route: RouteKind;
  readonly role?: Role;
  readonly tier?: Tier;
  readonly candidates: readonly Candidate[];
}

export const isClaudeModel = (model: string): boolean => model.startsWith(CLAUDE_PREFIX);

export const isAlias = (model: string): boolean => model.startsWith(ALIAS_PREFIX);

/** Also true of Claude under a cloud's own name, such as `us.anthropic.claude-…`. */
export const mentionsClaude = (model: string): boolean => !isAlias(model) && /\bclaude-/.test(model);

const forbid = (message: string): Either<Refusal, never> => left({ kind: 'forbidden', message });

function resolveAlias(alias: string, { config, path }: LoadedConfig): Either<Refusal, CandidateList> {
  const name = parseAgentName(alias.slice(ALIAS_PREFIX.length));
  if (!name || !rolesOf(config).includes(name.role)) {
    const served = Object.entries(config.tiers).flatMap(([role, lists]) =>
      tiersOf(lists).map((tier) => aliasOf({ role, tier })),
    );
    return forbid(`${alias} is not a tier.${didYouMean(alias, served)} \`sonata agents --list\` shows the tiers.`);
  }
  const { role, tier } = name;
  const lists = config.tiers[role];
  const resync = 'or run `sonata sync --prune` to remove its agent';
  if (!lists) return forbid(`${alias} has no models: ${path} has no [tiers.${role}]. Add that table, ${resync}.`);
  if (tier === 'auto') {
    if (!config.autoRoute)
      return forbid(`${alias} is not served: ${path} has no [auto_route]. Add that table, ${resync}.`);
    // It stands until the classifier has chosen.
    const fallback = fallbackTier(lists);
    const route = isCollapsed(lists) ? 'manual' : 'auto';
    return right({ alias, route, role, tier: fallback, candidates: lists[fallback] ?? [] });
  }
  if (tier === undefined && !isCollapsed(lists))
    return forbid(`${alias} is stale: the tiers of ${role} in ${path} now differ. Run \`sonata sync --prune\`.`);
  const candidates = lists[tier ?? 'complex'];
  if (!candidates)
    return forbid(`${alias} has no models: [tiers.${role}] in ${path} has no normal list. Add one, ${resync}.`);
  return right({ alias, route: 'manual', role, tier, candidates });
}

/** Gives nothing for a name that is neither an alias nor a model key: that request is Claude's own. */
export function resolveModel(model: string, source: LoadedConfig): Either<Refusal, CandidateList | undefined> {
  const name = model.endsWith(MILLION_SUFFIX) ? model.slice(0, -MILLION_SUFFIX.length) : model;
  if (isAlias(name)) return resolveAlias(name, source);
  const key = withoutEffort(name);
  if (!source.config.models.has(key)) return right(undefined);
  const candidate = parseCandidate(name);
  if (candidate._tag === 'Left') return left({ kind: 'bad-request', message: `${name}: ${candidate.left}` });
  if (candidate.right.key !== key) return left({ kind: 'bad-request', message: `${name} has more than one level.` });
  return right({ alias: name, route: 'model', candidates: [candidate.right] });
}
