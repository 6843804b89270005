import { isLeft, right } from 'fp-ts/lib/Either.js';
import { parseCandidate } from '../../../domain/config/effort.js';
import { alternatives } from '../../../domain/config/problem.js';
import { rolesOf } from '../../../domain/config/roles.js';
import { didYouMean } from '../../../domain/config/suggest.js';
import { TIERS } from '../../../domain/config/tiers.js';
import { KNOWN_ROLES } from '../../../domain/known/roles.js';
import { bareCandidates } from '../../../domain/ranking/bare-candidates.js';
import { rankModels, type RankingRequest } from '../../../domain/ranking/rank-models.js';
import type { Candidate, Config, Result, Role, RoleTiers, Tier } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { configOf, editConfig, withNotes, type Session, type Step } from '../plan.js';
import { proposedTiers, revisedTiers, tierEdits, withLevel, withoutRepeats, type Revision } from '../tier-lists.js';

function chooseRoles({ request }: Session, config: Config): Result<readonly Role[]> {
  const { tiers } = config;
  const known = rolesOf(config);
  const unknown = request.roles?.find((role) => !known.includes(role));
  if (unknown !== undefined)
    return fail('bad-input', `--roles: "${unknown}" is not a role.${alternatives(unknown, known)}`);
  if (request.roles) return right(request.roles);
  // A role that the user has declared is wanted.
  const saved = known.filter((role) => tiers[role] ?? !KNOWN_ROLES.has(role));
  return right(Object.keys(tiers).length > 0 ? saved : known);
}

/** Reads a list whose entries are keys, or the ids that `--models` takes. */
export function candidatesIn(texts: readonly string[], tier: Tier, context: RankingRequest): Result<Candidate[]> {
  const { models } = context.config;
  const candidates: Candidate[] = [];
  for (const text of texts) {
    const parsed = parseCandidate(text.trim());
    if (isLeft(parsed)) return fail('bad-input', `--${tier}: ${parsed.left}`);
    const name = parsed.right.key;
    const byId = [...models.values()].find(
      ({ native }) => native && [native.id, `${native.gateway}/${native.id}`].includes(name),
    );
    const key = models.has(name) ? name : byId?.key;
    if (!key)
      return fail(
        'bad-input',
        `--${tier}: there is no model "${name}".${didYouMean(name, models.keys())} --models adds one.`,
      );
    candidates.push({ ...parsed.right, key });
  }
  const tiers = { code: { simple: candidates, complex: [] } };
  const bare = bareCandidates({ ...context, config: { ...context.config, tiers } });
  const ranking = rankModels(context);
  return right(withoutRepeats(candidates.map((candidate) => withLevel(candidate, tier, { ranking, bare }))));
}

function flaggedLists({ request }: Session, context: RankingRequest): Result<Partial<RoleTiers>> {
  const lists: Partial<Record<Tier, Candidate[]>> = {};
  for (const tier of TIERS) {
    const texts = request.rankings?.[tier];
    const list = texts ? candidatesIn(texts, tier, context) : undefined;
    if (list && isLeft(list)) return list;
    if (list) lists[tier] = list.right;
  }
  return right(lists);
}

export const rankingRequest = async (
  config: Config,
  { catalog }: Session,
): Promise<RankingRequest & { readonly config: Config }> => ({
  config,
  keys: [...config.models.keys()],
  scores: await catalog.scores(),
  catalog: await catalog.models(),
});

/** The user's own order, without the models that have gone since and with those that have come. */
function keptUp(
  { ranked }: Session['request'],
  role: Role,
  { models }: Config,
  revision: Revision,
): RoleTiers | undefined {
  const lists = ranked?.lists.get(role);
  if (!ranked || !lists) return undefined;
  const added = revision.added.filter((key) => !ranked.keys.includes(key));
  const [revised, proposed] = [revisedTiers(lists, { ...revision, added }), proposedTiers(revision.ranking)];
  const present = (tier: Tier): readonly Candidate[] => {
    const list = revised[tier]?.filter(({ key }) => models.has(key));
    return list?.length ? list : (proposed[tier] ?? []);
  };
  return { simple: present('simple'), ...(lists.normal && { normal: present('normal') }), complex: present('complex') };
}

export const chooseTiers: Step = async (plan, session) => {
  const { request } = session;
  const config = configOf(plan);
  const roles = chooseRoles(session, config);
  if (isLeft(roles)) return roles;
  const context = await rankingRequest(config, session);
  const flagged = flaggedLists(session, context);
  if (isLeft(flagged)) return flagged;

  const revision = { ranking: rankModels(context), bare: bareCandidates(context), added: plan.added };
  const lists = new Map<Role, RoleTiers>();
  for (const role of rolesOf(config)) {
    const [saved, isChosen] = [config.tiers[role], roles.right.includes(role)];
    const isKept = saved && !(isChosen && request.reproposeTiers);
    const tiers =
      keptUp(request, role, config, revision) ??
      (isKept ? revisedTiers(saved, revision) : proposedTiers(revision.ranking));
    if (saved || isChosen || !KNOWN_ROLES.has(role)) lists.set(role, { ...tiers, ...(isChosen && flagged.right) });
  }

  const levelled = [...new Set(revision.bare.map(({ candidate }) => candidate.key))];
  const notes = levelled.length > 0 ? [`Scored by effort level, and so given one: ${levelled.join(', ')}.`] : [];
  return editConfig(withNotes(plan, ...notes), session, tierEdits(Object.fromEntries(lists)));
};
