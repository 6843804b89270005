import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import { formatCandidate, parseCandidate } from '../../../domain/config/effort.js';
import { alternatives } from '../../../domain/config/problem.js';
import { rolesOf } from '../../../domain/config/roles.js';
import { didYouMean } from '../../../domain/config/suggest.js';
import { TIERS, tiersOf } from '../../../domain/config/tiers.js';
import { isReadOnly, KNOWN_ROLES, ROLES } from '../../../domain/known/roles.js';
import { groupBy } from '../../../domain/money/tally.js';
import { bareCandidates } from '../../../domain/ranking/bare-candidates.js';
import { rankModels, type RankingRequest } from '../../../domain/ranking/rank-models.js';
import type { Candidate, Config, Result, Role, RoleTiers, Tier } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { boardFor } from '../../agents/ranking-board.js';
import { configOf, editConfig, withNotes, type Session, type Step } from '../plan.js';
import { proposedTiers, revisedTiers, tierEdits, withLevel, withoutRepeats } from '../tier-lists.js';

type Lists = ReadonlyMap<Role, RoleTiers>;

const detailOf = (role: Role): string =>
  `${KNOWN_ROLES.get(role)?.does ?? ''}${isReadOnly({ role }) ? ', read-only' : ''}`;

async function chooseRoles(session: Session, config: Config): Promise<Result<readonly Role[]>> {
  const { tiers } = config;
  const { request, mayAsk, prompts } = session;
  const known = rolesOf(config);
  const unknown = request.roles?.find((role) => !known.includes(role));
  if (unknown !== undefined)
    return fail('bad-input', `--roles: "${unknown}" is not a role.${alternatives(unknown, known)}`);
  if (request.roles) return right(request.roles);
  // A role that the user has declared is wanted.
  const saved = known.filter((role) => tiers[role] ?? !KNOWN_ROLES.has(role));
  const missing = ROLES.filter((role) => !tiers[role]);
  const usual = Object.keys(tiers).length > 0 ? saved : known;
  if (!mayAsk || missing.length === 0) return right(usual);
  const choices = missing.map((role) => ({ value: role, label: role, detail: detailOf(role) }));
  const picked = await prompts.pickMany(saved.length > 0 ? 'Roles to add' : 'Roles', choices, usual);
  if (isLeft(picked)) return picked;
  const roles = [...saved, ...picked.right];
  if (roles.length > 0) return right(roles);
  prompts.say('Tick at least one role.');
  return chooseRoles(session, config);
}

/** Reads a list whose entries are keys, or the ids that `--models` takes. */
function candidatesIn(texts: readonly string[], tier: Tier, context: RankingRequest): Result<Candidate[]> {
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

const spelled = (lists: RoleTiers): string[] =>
  tiersOf(lists).map((tier) => `  ${tier.padEnd(8)} ${lists[tier]?.map(formatCandidate).join(' > ') ?? ''}`);

/** Keeps each list to the leaders that fit a line. The boards show the rest. */
const shortened = (lists: string): string => lists.replace(/^(?=.{80})(.{1,74}) > .*$/gm, '$1 > …');

/** One board for each tier. Backing out of one leaves that list as it was. */
async function rankRoles(
  session: Session,
  context: RankingRequest,
  roles: readonly Role[],
  start: RoleTiers,
): Promise<Result<RoleTiers>> {
  const [role = 'code'] = roles;
  let lists = start;
  for (const tier of tiersOf(start)) {
    const board = boardFor({ ...context, role, tier, saved: start[tier] });
    const order = await session.prompts.rank({ ...board, title: `Rank the ${tier} tier of ${roles.join(', ')}` });
    if (isLeft(order)) return order;
    const list = order.right ? candidatesIn(order.right, tier, context) : undefined;
    if (list && isLeft(list)) return list;
    if (list) lists = { ...lists, [tier]: list.right };
  }
  return right(lists);
}

const WAYS = [
  { value: 'keep', label: 'Yes' },
  { value: 'together', label: 'Change it', detail: 'one board for each tier' },
  { value: 'apart', label: 'Change it role by role' },
] as const;

async function review(session: Session, context: RankingRequest, lists: Lists): Promise<Result<Lists>> {
  // Roles that are ranked alike stay alike, and one that the user has ranked apart stays apart.
  const alike = [...groupBy(lists, ([, tiers]) => spelled(tiers).join('\n'))];
  for (const [text, members] of alike)
    session.prompts.say(`${members.map(([role]) => role).join(', ')}\n${shortened(text)}`);
  if (context.scores) session.prompts.say(context.scores.credit);
  const way = await session.prompts.pickOne('Use this ranking?', lists.size > 1 ? WAYS : WAYS.slice(0, 2));
  if (isLeft(way) || way.right === 'keep') return map(() => lists)(way);

  const ranked = new Map(lists);
  for (const members of way.right === 'apart' ? [...lists].map((entry) => [entry]) : alike.map(([, each]) => each)) {
    const roles = members.map(([role]) => role);
    const tiers = members[0] && (await rankRoles(session, context, roles, members[0][1]));
    if (tiers && isLeft(tiers)) return tiers;
    for (const role of roles) if (tiers) ranked.set(role, tiers.right);
  }
  return right(ranked);
}

export const chooseTiers: Step = async (plan, session) => {
  const { catalog, request, mayAsk } = session;
  const config = configOf(plan);
  const roles = await chooseRoles(session, config);
  if (isLeft(roles)) return roles;
  const context = {
    config,
    keys: [...config.models.keys()],
    scores: await catalog.scores(),
    catalog: await catalog.models(),
  };
  const flagged = flaggedLists(session, context);
  if (isLeft(flagged)) return flagged;

  const revision = { ranking: rankModels(context), bare: bareCandidates(context), added: plan.added };
  const lists = new Map<Role, RoleTiers>();
  for (const role of rolesOf(config)) {
    const [saved, isChosen] = [config.tiers[role], roles.right.includes(role)];
    const isKept = saved && !(isChosen && request.reproposeTiers);
    const tiers = isKept ? revisedTiers(saved, revision) : proposedTiers(revision.ranking);
    if (saved || isChosen || !KNOWN_ROLES.has(role)) lists.set(role, { ...tiers, ...(isChosen && flagged.right) });
  }
  const hasChoice = revision.ranking.complex.length > 1 && Object.keys(flagged.right).length === 0;
  const final = mayAsk && hasChoice ? await review(session, context, lists) : right(lists);
  if (isLeft(final)) return final;

  const levelled = [...new Set(revision.bare.map(({ candidate }) => candidate.key))];
  const notes = levelled.length > 0 ? [`Scored by effort level, and so given one: ${levelled.join(', ')}.`] : [];
  return editConfig(withNotes(plan, ...notes), session, tierEdits(Object.fromEntries(final.right)));
};
