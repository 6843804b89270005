import { isLeft, right } from 'fp-ts/lib/Either.js';
import { DAY_MS } from '../../../domain/money/amounts.js';
import type { ModelCatalog, Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { updateCatalog } from '../../catalog/update-catalog.js';
import { fieldEdits, offerOf, pricingProviderFor } from '../offers.js';
import { configOf, draftOf, editConfig, isWritten, withNotes, type Session, type Step } from '../plan.js';

/** Models are chosen by today's prices, and by their release dates, which not every cache has. */
const isFitToChooseBy = ({ fetchedAt, providers }: ModelCatalog, now: number): boolean =>
  now - fetchedAt < DAY_MS &&
  [...providers.values()].some(({ models }) => [...models.values()].some(({ releaseDate }) => releaseDate));

async function fetchMissing(session: Session): Promise<Result<unknown>> {
  const { catalog, clock, prompts, request } = session;
  const [models, scores] = [await catalog.models(), await catalog.scores()];
  if (models && scores && isFitToChooseBy(models, clock.now())) return right(undefined);
  if (session.mayAsk) prompts.say('Fetching prices and benchmark scores…');
  // Scores that are cached stay: only `catalog update` changes them.
  if (scores) return catalog.updateModels();
  // Reading the ledger would create it, and nothing may be written before the user agrees.
  const updated = await updateCatalog({ ...session, store: undefined }, { directory: request.directory });
  const error = isLeft(updated) ? undefined : updated.right.sources.find(({ ok }) => !ok)?.error;
  return error === undefined ? updated : fail('unavailable', error);
}

/** Init goes on without either source, and says what that costs. */
export const fetchCatalog: Step = async (plan, session) => {
  // Without a network this takes long to fail, so it is not tried again in one run.
  const problem = await session.once(['catalog'], async () => {
    const fetched = await fetchMissing(session);
    return isLeft(fetched) ? fetched.left : undefined;
  });
  if (!problem) return right(plan);
  const [models, scores] = [await session.catalog.models(), await session.catalog.scores()];
  const missing = [
    !models && 'With no models.dev catalog, prices and windows may be missing.',
    !scores && 'With no scores, models are ranked by price, or else in the order given.',
  ].filter(Boolean);
  const fix = `Later, run \`sonata catalog update\` and then \`sonata init${scores ? '' : ' --repropose-tiers'}\`.`;
  return right(missing.length > 0 ? withNotes(plan, [problem.message, ...missing, fix].join(' ')) : plan);
};

/** Adds the lines that the catalog can supply and the config lacks. It never changes one that is there. */
export const fillInFacts: Step = async (start, session) => {
  const catalog = await session.catalog.models();
  const pricing = [...configOf(start).gateways.values()]
    .filter(({ auth, price, pricingProviders }) => auth === 'api-key' && !price && pricingProviders.length === 0)
    .flatMap((gateway) =>
      fieldEdits(['native', 'gateways', gateway.name], { pricing_provider: pricingProviderFor(gateway, catalog) }),
    );
  const priced = editConfig(start, session, pricing);
  if (isLeft(priced)) return priced;

  const plan = priced.right;
  const draft = draftOf(plan);
  const edits = [...draft.config.models.values()].flatMap(({ key, native }) => {
    const gateway = native && draft.config.gateways.get(native.gateway);
    if (!gateway) return [];
    const listed = plan.listings.get(gateway.name)?.find(({ id }) => id === native.id) ?? { id: native.id };
    const { api, contextWindow } = offerOf(gateway, listed, catalog);
    return fieldEdits(['models', key], { api, context_window: contextWindow }).filter(
      ({ path }) => !isWritten(session, draft, path),
    );
  });
  return editConfig(plan, session, edits);
};
