import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { modelEdits, modelKeyFor, type Offer } from '../offers.js';
import { configOf, editConfig, hasModels, withNotes, type Plan, type Session, type Step } from '../plan.js';
import { pickModels, stockOf, type Stock } from '../stock.js';
import { resolveModelName, suggestedOffers } from '../suggest-models.js';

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

/** For a gateway that has no model to suggest. */
async function unsuggestedIds(plan: Plan, session: Session, stock: Stock): Promise<Result<string[]>> {
  const { gateway, offers } = stock;
  if (!session.mayAsk) {
    const cause = offers.length > 0 ? 'Too little is known to choose among the models of' : 'No models are known at';
    return fail('bad-input', [...plan.notes, `${cause} ${gateway}. Name them with --models.`].join('\n'));
  }
  const causes =
    offers.length > 0
      ? ['Too little is known of these models to suggest any.']
      : plan.notes.filter((note) => note.startsWith(gateway));
  const picks = await pickModels(session, [stock], { why: causes.map((cause) => `${cause}\n`).join('') });
  return map((ids: Map<string, string[]>) => ids.get(gateway) ?? [])(picks);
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
    const picked = session.request.picks?.get(stock.gateway);
    const usual = picked ?? (isWanting ? suggestedOffers(stock.offers, known).map(({ id }) => id) : []);
    const isLastChance = session.mayAsk && stock === stocks.at(-1) && !hasModels(plan) && offers.length === 0;
    const isStuck = usual.length === 0 && ((isWanting && isNamed && !picked) || isLastChance);
    const ids = isStuck ? await unsuggestedIds(plan, session, stock) : right(usual);
    if (isLeft(ids)) return ids;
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
