// What each gateway has to offer, and the question that picks from it.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Choice, GatewayConfig, ModelCatalog, Rates, Result } from '../../ports/index.js';
import { shortTokens } from '../wording/candidates.js';
import { canBeAgent, offerOf, offersAt, type Offer } from './offers.js';
import { configOf, type Plan, type Session } from './plan.js';
import { meantId, type Shelf } from './suggest-models.js';

export interface Stock extends Shelf {
  readonly offers: readonly Offer[];
  /** The ids that the config already has. */
  readonly taken: readonly string[];
  /** The offer for any id, listed or not. */
  readonly offer: (id: string) => Offer;
}

export function stockOf(plan: Plan, gateway: GatewayConfig, catalog: ModelCatalog | undefined): Stock {
  const listed = plan.listings.get(gateway.name);
  const offers = offersAt(gateway, listed?.length ? listed : undefined, catalog);
  const models = [...configOf(plan).models.values()];
  const taken = models.flatMap(({ native }) => (native?.gateway === gateway.name ? native.id : []));
  return {
    gateway: gateway.name,
    ids: [...offers.map(({ id }) => id), ...taken],
    isComplete: Boolean(listed?.length),
    offers,
    taken,
    offer: (id) => offers.find((offer) => offer.id === id) ?? offerOf(gateway, { id }, catalog),
  };
}

const usd = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 3 });
const dollars = (rate: number | undefined): string => (rate === undefined ? '?' : usd.format(rate));

export const ratesInWords = (rates: Rates | undefined): string =>
  rates ? `${dollars(rates.input)} in, ${dollars(rates.output)} out` : 'price unknown';

const choiceOf = (
  { gateway, id, contextWindow, price, isDeprecated, isUnproven }: Offer,
  isAlone: boolean,
): Choice<string> => ({
  value: `${gateway}/${id}`,
  label: isAlone ? id : `${gateway}/${id}`,
  detail: [
    (contextWindow ? shortTokens.format(contextWindow) : '?').padStart(5),
    ratesInWords(price),
    ...(isDeprecated ? ['deprecated'] : []),
    ...(isUnproven ? ['not in the catalog'] : []),
  ].join('  '),
});

const inOrderShown = (a: Offer, b: Offer): number =>
  Number(a.isDeprecated) - Number(b.isDeprecated) || a.id.localeCompare(b.id, 'en', { numeric: true });

async function withoutSlips(
  { prompts }: Pick<Session, 'prompts'>,
  stock: Stock,
  typed: readonly string[],
): Promise<Result<string[]>> {
  const ids: string[] = [];
  for (const id of typed) {
    const meant = stock.ids.includes(id) ? undefined : meantId(id, [stock]);
    const isSlip = meant ? await prompts.confirm(`${id} is not listed. Did you mean ${meant}?`, true) : right(false);
    if (isLeft(isSlip)) return isSlip;
    ids.push(meant && isSlip.right ? meant : id);
  }
  return right(ids);
}

async function askForIds(session: Session, stock: Stock, why = ''): Promise<Result<string[]>> {
  const idsIn = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
  const typed = await session.prompts.text(`${why}Model ids at ${stock.gateway}, with commas between`, {
    check: (text) => (idsIn(text).length === 0 ? 'Type at least one id.' : undefined),
  });
  return isLeft(typed) ? typed : withoutSlips(session, stock, idsIn(typed.right));
}

/** One list for all of `stocks`, with what they have taken ticked. Gives the ids by gateway. */
export async function pickModels(
  session: Session,
  stocks: readonly Stock[],
  { mayBeNone = false, why = '' }: { readonly mayBeNone?: boolean; readonly why?: string },
): Promise<Result<Map<string, string[]>>> {
  const taken = stocks.flatMap((stock) => [...new Set(stock.taken)].map(stock.offer));
  const others = stocks.flatMap(({ offers, taken: ids }) =>
    offers.filter((offer) => canBeAgent(offer) && !ids.includes(offer.id)).toSorted(inOrderShown),
  );
  const listed = [...taken, ...others].map((offer) => choiceOf(offer, stocks.length === 1));
  const unlisted = stocks.map(({ gateway }) => ({ value: `${gateway}/`, label: `Type other ids at ${gateway}` }));
  const ticked = listed.slice(0, taken.length).map(({ value }) => value);
  const question = `${why}Models from ${stocks.map(({ gateway }) => gateway).join(', ')} (prices per million tokens)`;
  const picked =
    listed.length > 0
      ? await session.prompts.pickMany(question, [...listed, ...unlisted], ticked)
      : right(unlisted.map(({ value }) => value));
  if (isLeft(picked)) return picked;
  if (picked.right.length === 0 && !mayBeNone)
    return pickModels(session, stocks, { why: 'Pick at least one model, with the space bar.\n' });

  const picks = new Map<string, string[]>();
  for (const stock of stocks) {
    const prefix = `${stock.gateway}/`;
    const ids = picked.right.filter((value) => value.startsWith(prefix)).map((value) => value.slice(prefix.length));
    const lead = listed.length > 0 ? '' : `There is no list of models to offer for ${stock.gateway}.\n`;
    const typed = ids.includes('') ? await askForIds(session, stock, lead && why + lead) : right([]);
    if (isLeft(typed)) return typed;
    picks.set(stock.gateway, [...ids.filter(Boolean), ...typed.right]);
  }
  return right(picks);
}
