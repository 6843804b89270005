import { isLeft, left, right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../../domain/config/effort.js';
import { rolesOf } from '../../../domain/config/roles.js';
import { tiersOf } from '../../../domain/config/tiers.js';
import { isReadOnly, KNOWN_ROLES, ROLES } from '../../../domain/known/roles.js';
import { groupBy } from '../../../domain/money/tally.js';
import type { Role, RoleTiers } from '../../../ports/index.js';
import { fail, WENT_BACK } from '../../../ports/problem.js';
import { boardFor } from '../../agents/ranking-board.js';
import { configOf, draftOf, type InitRequest, type Plan, type Question } from '../plan.js';
import { candidatesIn, rankingRequest } from '../steps/tiers.js';

const detailOf = (role: Role): string =>
  `${KNOWN_ROLES.get(role)?.does ?? ''}${isReadOnly({ role }) ? ', read-only' : ''}`;

export const askForRoles: Question = async (proposal, session) => {
  const { saved } = proposal.plan;
  // A role that is saved or declared stays.
  const fixed = rolesOf(saved).filter((role) => saved.tiers[role] ?? !KNOWN_ROLES.has(role));
  const choices = ROLES.filter((role) => !fixed.includes(role)).map((role) => ({
    value: role,
    label: role,
    detail: detailOf(role),
  }));
  if (choices.length === 0)
    return fail('conflict', `Every role is set up. To remove one, delete its tiers in ${draftOf(proposal.plan).path}.`);
  const current = Object.keys(configOf(proposal.plan).tiers);
  for (let why = ''; ; why = 'Pick at least one role, with the space bar.\n') {
    const picked = await session.prompts.pickMany(
      why + (fixed.length > 0 ? 'Roles to add' : 'Roles'),
      choices,
      current,
    );
    if (isLeft(picked)) return picked;
    if (fixed.length + picked.right.length > 0) return right({ roles: [...fixed, ...picked.right] });
  }
};

const listsOf = (plan: Plan): Map<Role, RoleTiers> => new Map(Object.entries(configOf(plan).tiers));

export const rankedIn = (plan: Plan, lists = listsOf(plan)): Partial<InitRequest> => ({
  rankings: undefined,
  ranked: { lists, keys: [...configOf(plan).models.keys()] },
});

/** The roles that are ranked alike, the largest group first. */
export const alikeRoles = (plan: Plan): { roles: Role[]; lists: RoleTiers }[] =>
  [
    ...groupBy(listsOf(plan), ([, lists]) =>
      JSON.stringify(tiersOf(lists).map((tier) => lists[tier]?.map(formatCandidate))),
    ).values(),
  ]
    .flatMap((members) => (members[0] ? { roles: members.map(([role]) => role), lists: members[0][1] } : []))
    .toSorted((a, b) => b.roles.length - a.roles.length);

/** One board for each tier, of roles that are ranked alike or of one alone. */
export const askForTiers: Question = async ({ plan }, session) => {
  const groups = alikeRoles(plan);
  const singles = groups.flatMap(({ roles, lists }) =>
    roles.length > 1 ? roles.map((role) => ({ roles: [role], lists })) : [],
  );
  const all = [...groups, ...singles];
  const choices = all.map(({ roles }, index) => ({ value: index, label: roles.join(', ') }));
  const picked = all.length > 1 ? await session.prompts.pickOne('Rank the tiers of which roles?', choices) : right(0);
  if (isLeft(picked)) return picked;
  const group = all[picked.right];
  if (!group) return right({});

  const context = await rankingRequest(configOf(plan), session);
  const [role = 'code'] = group.roles;
  let { lists } = group;
  for (const tier of tiersOf(lists)) {
    const board = boardFor({ ...context, role, tier, saved: lists[tier] });
    const order = await session.prompts.rank({ ...board, title: `Rank the ${tier} tier of ${group.roles.join(', ')}` });
    if (isLeft(order)) return order;
    const list = order.right ? candidatesIn(order.right, tier, context) : left(WENT_BACK);
    if (isLeft(list)) return list;
    lists = { ...lists, [tier]: list.right };
  }
  return right(rankedIn(plan, new Map([...listsOf(plan), ...group.roles.map((each) => [each, lists] as const)])));
};
