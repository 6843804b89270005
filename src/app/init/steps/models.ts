import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import type { Choice, GatewayConfig, ModelCatalog, Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { shortTokens } from '../../wording/candidates.js';
import { canBeAgent, modelEdits, modelKeyFor, offerOf, offersAt, type Offer } from '../offers.js';
import { configOf, editConfig, hasModels, withNotes, type Plan, type Session, type Step } from '../plan.js';
import { meantId, resolveModelName, suggestedOffers, type Shelf } from '../suggest-models.js';

interface Stock extends Shelf {
  readonly offers: readonly Offer[];
  /** The ids that the config already has. */
  readonly taken: readonly string[];
  /** The offer for any id, listed or not. */
  readonly offer: (id: string) => Offer;
}

function stockOf(plan: Plan, gateway: GatewayConfig, catalog: ModelCatalog | undefined): Stock {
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

const choiceOf = ({ id, contextWindow, price, isDeprecated, isUnproven }: Offer): Choice<string> => ({
  value: id,
  label: id,
  detail: [
    (contextWindow ? shortTokens.format(contextWindow) : '?').padStart(5),
    price ? `${dollars(price.input)} in, ${dollars(price.output)} out` : 'price unknown',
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

async function askForModels(
  { prompts }: Session,
  stock: Stock,
  suggested: readonly Offer[],
  isLastChance: boolean,
): Promise<Result<string[]>> {
  const { gateway, taken } = stock;
  if (taken.length > 0) {
    const wantsMore = await prompts.confirm(`Add more models from ${gateway}?`, false);
    if (isLeft(wantsMore) || !wantsMore.right) return map(() => [])(wantsMore);
  }
  const others = stock.offers.filter(
    (offer) => canBeAgent(offer) && !taken.includes(offer.id) && !suggested.includes(offer),
  );
  const choices = [...suggested, ...others.toSorted(inOrderShown)].map(choiceOf);
  if (choices.length > 0) {
    if (suggested.length === 0 && taken.length === 0)
      prompts.say('Too little is known of these models to suggest any.');
    const ticked = suggested.map(({ id }) => id);
    const picked = await prompts.pickMany(`Models from ${gateway} (prices per million tokens)`, choices, ticked);
    if (isLeft(picked) || picked.right.length > 0 || taken.length > 0) return picked;
  } else prompts.say(`There is no list of models to offer for ${gateway}.`);

  const idsIn = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
  const typed = await prompts.text(`Model ids at ${gateway}, with commas between`, {
    check: (text) => (isLastChance && idsIn(text).length === 0 ? 'Agents need at least one model.' : undefined),
  });
  return isLeft(typed) ? typed : withoutSlips({ prompts }, stock, idsIn(typed.right));
}

function namedOffers(
  { models = [], unlistedModels = [] }: Session['request'],
  plan: Plan,
  stocks: readonly Stock[],
): Result<Offer[]> {
  const offers: Offer[] = [];
  for (const text of [...models, ...unlistedModels]) {
    const [name, mayBeUnlisted] = [text.trim(), unlistedModels.includes(text)];
    if (configOf(plan).models.has(name)) continue;
    const resolved = resolveModelName(name, stocks, mayBeUnlisted);
    const flag = mayBeUnlisted ? '--unlisted-models' : '--models';
    if (isLeft(resolved)) return fail('bad-input', `${flag}: "${name}" ${resolved.left}`);
    const stock = stocks.find(({ gateway }) => gateway === resolved.right.gateway);
    if (stock) offers.push(stock.offer(resolved.right.id));
  }
  return right(offers);
}

async function wantedOffers(plan: Plan, session: Session, stocks: readonly Stock[]): Promise<Result<Offer[]>> {
  if (session.request.models ?? session.request.unlistedModels) return namedOffers(session.request, plan, stocks);
  const known = {
    config: configOf(plan),
    catalog: await session.catalog.models(),
    scores: await session.catalog.scores(),
  };
  const offers: Offer[] = [];
  for (const stock of stocks) {
    const isNamed = plan.providers.some(({ name }) => name === stock.gateway);
    // A gateway that the user left without models stays so, unless they name it again.
    const isWanting = stock.taken.length === 0 && (isNamed || known.config.models.size === 0);
    const suggested = isWanting ? suggestedOffers(stock.offers, known) : [];
    const isLastChance = stock === stocks.at(-1) && !hasModels(plan) && offers.length === 0;
    const ids = session.mayAsk
      ? await askForModels(session, stock, suggested, isLastChance)
      : right(suggested.map(({ id }) => id));
    if (isLeft(ids)) return ids;
    if (!session.mayAsk && isWanting && isNamed && ids.right.length === 0) {
      const cause =
        stock.offers.length > 0 ? 'Too little is known to choose among the models of' : 'No models are known at';
      return fail('bad-input', [...plan.notes, `${cause} ${stock.gateway}. Name them with --models.`].join('\n'));
    }
    offers.push(...ids.right.map(stock.offer));
  }
  return right(offers);
}

function notesOn(key: string, offer: Offer): string[] {
  if (offer.needsMessagesGateway)
    return [`${key} is served only in Anthropic's protocol. Give it a gateway with provider = "anthropic".`];
  if (offer.isDeprecated) return [`${key} is deprecated, and may stop answering.`];
  return offer.callsTools === false ? [`${key} is listed as unable to call tools, which an agent needs.`] : [];
}

/** Only ever adds models. */
export const chooseModels: Step = async (plan, session) => {
  const { gateways, models } = configOf(plan);
  const catalog = await session.catalog.models();
  const stocks = [...gateways.values()].map((gateway) => stockOf(plan, gateway, catalog));
  const wanted = await wantedOffers(plan, session, stocks);
  if (isLeft(wanted)) return wanted;

  const added = new Map<string, Offer>();
  for (const offer of wanted.right) {
    const present = [...[...models.values()].map(({ native }) => native), ...added.values()];
    if (present.some((other) => other?.gateway === offer.gateway && other.id === offer.id)) continue;
    added.set(modelKeyFor(offer.gateway, offer.id, new Set([...models.keys(), ...added.keys()])), offer);
  }
  if (!hasModels(plan) && added.size === 0)
    return fail('bad-input', 'Agents need at least one model. Name one with --models.');

  const windowless = [...added]
    .filter(([, offer]) => !offer.contextWindow && !plan.servers.has(offer.gateway))
    .map(([key]) => key);
  const notes = [...added].flatMap(([key, offer]) => notesOn(key, offer));
  if (windowless.length > 0)
    notes.push(
      `The window of ${windowless.join(', ')} is unknown, and taken as 128K. Set context_window if it is not.`,
    );
  const edits = [...added].flatMap(([key, offer]) => modelEdits(key, offer));
  return editConfig(withNotes({ ...plan, added: [...added.keys()] }, ...notes), session, edits);
};
