import { isLeft, right } from 'fp-ts/lib/Either.js';
import { fail } from '../../../ports/problem.js';
import { servedModels } from '../../agents/served-models.js';
import { configOf, type InitRequest, type Plan, type Question } from '../plan.js';
import { pickModels, stockOf } from '../stock.js';
import { rankedIn } from './ask-tiers.js';

/** Puts the models that the plan has in place of the flags that name them, which hold only while nothing changes. */
export function settledModels(plan: Plan, request: InitRequest, gone: readonly string[] = []): Partial<InitRequest> {
  const stocks = [...configOf(plan).gateways.values()].map((gateway) => stockOf(plan, gateway, undefined));
  return {
    ...(Object.values(request.rankings ?? {}).some(Boolean) && rankedIn(plan)),
    models: undefined,
    unlistedModels: undefined,
    picks: new Map(stocks.flatMap(({ gateway, taken }) => (gone.includes(gateway) ? [] : [[gateway, taken]]))),
  };
}

export const askForModels: Question = async ({ plan }, session) => {
  const { gateways, models } = configOf(plan);
  if (gateways.size === 0) return fail('not-found', 'There is no provider to pick models from. Add one first.');
  const catalog = await session.catalog.models();
  const stocks = [...gateways.values()].map((gateway) => stockOf(plan, gateway, catalog));
  const picks = await pickModels(session, stocks, { mayBeNone: [...models.values()].some(({ native }) => !native) });
  if (isLeft(picks)) return picks;
  const saved = servedModels(plan.saved);
  const unticked = saved.filter(({ native }) => !picks.right.get(native.gateway)?.includes(native.id));
  const unlisted = session.request.drop?.filter((key) => !saved.some((model) => model.key === key)) ?? [];
  const drop = [...unlisted, ...unticked.map(({ key }) => key)];
  return right({ ...settledModels(plan, session.request), picks: picks.right, drop });
};
