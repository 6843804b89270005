// Which of a gateway's models init takes: the ones that were named, or a good few.
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { DEFAULT_CONTEXT_WINDOW } from '../../domain/config/defaults.js';
import { isEffort } from '../../domain/config/effort.js';
import { nearest } from '../../domain/config/suggest.js';
import { TIERS } from '../../domain/config/tiers.js';
import { modelId } from '../../domain/config/values.js';
import { bareId } from '../../domain/known/model-facts.js';
import { rankModels } from '../../domain/ranking/rank-models.js';
import type { Config, ModelCatalog, ModelConfig, ScoreBoard } from '../../ports/index.js';
import type { Offer } from './offers.js';
import { preferring, releasedAt, sellersOf, shortlist } from './shortlist.js';

/** Each tier gets a first choice and a fallback. */
const PER_TIER = 2;
/** A list this short is someone's own choice already. */
const FEW = 8;

interface Knowledge {
  readonly config: Config;
  readonly scores: ScoreBoard | undefined;
  readonly catalog: ModelCatalog | undefined;
}

/** With only prices to go by: the newest model of the cheap, the middling and the dear third. */
function acrossPrices(pool: readonly Offer[], catalog: ModelCatalog | undefined): Offer[] {
  const rate = ({ price }: Offer): number => price?.output ?? 0;
  const dated = pool.filter((offer) => rate(offer) > 0 && Number.isFinite(releasedAt(offer)));
  const byPrice = preferring(dated, (offer) => sellersOf(offer, catalog) > 2, FEW).toSorted(
    (a, b) => rate(a) - rate(b),
  );
  const edge = (third: number): number => Math.round((byPrice.length * third) / TIERS.length);
  return TIERS.flatMap((_, third) =>
    byPrice
      .slice(edge(third), edge(third + 1))
      .sort((a, b) => releasedAt(b) - releasedAt(a))
      .slice(0, 1),
  );
}

/** All of a gateway's shortlist if it is short, else the offers that lead a tier. */
export function suggestedOffers(offers: readonly Offer[], { config, ...known }: Knowledge): readonly Offer[] {
  const pool = shortlist(offers, known.catalog);
  if (pool.length <= FEW) return pool;
  if (!known.scores) return acrossPrices(pool, known.catalog);

  // Of the dated and the moving name of one model, the shorter is taken.
  const byName = pool.toSorted((a, b) => a.id.length - b.id.length);
  const asModel = ({ gateway, id }: Offer): [string, ModelConfig] => [
    id,
    { key: id, native: { gateway, id, contextWindow: DEFAULT_CONTEXT_WINDOW } },
  ];
  const models = new Map(byName.map(asModel));
  const ranking = rankModels({ ...known, config: { ...config, models }, keys: [...models.keys()] });
  const leaders = TIERS.flatMap((tier) => {
    const scored = ranking[tier].filter(({ score }) => score !== undefined);
    const distinct = scored.filter(
      (row) => row === scored.find((other) => other.score === row.score && other.costPerTaskUsd === row.costPerTaskUsd),
    );
    return [...new Set(distinct.map(({ candidate }) => candidate.key))].slice(0, PER_TIER);
  });
  return leaders.length > 0 ? pool.filter(({ id }) => leaders.includes(id)) : acrossPrices(pool, known.catalog);
}

interface ModelName {
  readonly gateway: string;
  readonly id: string;
}

export interface Shelf {
  readonly gateway: string;
  readonly ids: readonly string[];
  /** The ids come from the gateway itself, so one that is not among them is probably a slip. */
  readonly isComplete: boolean;
  /** Those of the ids that the list or the catalog gave. */
  readonly offers?: readonly { readonly id: string }[];
}

/** The id on offer that an unlisted one was probably meant to be. */
export function meantId(id: string, shelves: readonly Shelf[]): string | undefined {
  const ids = shelves.flatMap(({ offers = [] }) => offers.map((offer) => offer.id));
  const bare = nearest(bareId(id), ids.map(bareId));
  const alike = ids.filter((other) => bareId(other) === bare);
  return nearest(id, alike) ?? alike[0];
}

/** Reads `id` or `gateway/id`. Ids hold slashes too, so the reading that a gateway lists wins. */
export function resolveModelName(
  text: string,
  shelves: readonly Shelf[],
  mayBeUnlisted = false,
): Either<string, ModelName> {
  if (modelId.decode(text)._tag === 'Left') return left('is empty, or holds an invisible character.');
  const named = shelves.find(({ gateway }) => text.startsWith(`${gateway}/`) && text !== `${gateway}/`);
  const qualified = named && { gateway: named.gateway, id: text.slice(named.gateway.length + 1) };
  if (qualified && named.ids.includes(qualified.id)) return right(qualified);

  const listing = shelves.filter(({ ids }) => ids.includes(text));
  const [, level = ''] = /@(\w+)$/.exec(text) ?? [];
  if (listing.length === 0 && isEffort(level))
    return left('has an effort level, which belongs to a tier. Give it in --simple, --normal or --complex.');
  const [id, asked] = qualified && listing.length === 0 ? [qualified.id, [named]] : [text, shelves];
  const meant = listing.length === 0 && !mayBeUnlisted ? meantId(id, asked) : undefined;
  const open = meant ? [] : asked.filter(({ isComplete }) => mayBeUnlisted || !isComplete);
  const [only, other] = listing.length > 0 ? listing : open;
  if (only && other) return left(`could be at more than one gateway. Write it as "${only.gateway}/${text}".`);
  if (only) return right({ gateway: only.gateway, id });
  const hint = meant ? ` Did you mean "${meant}"?` : '';
  return left(`is not listed.${hint} To use it anyway, give it in --unlisted-models.`);
}
