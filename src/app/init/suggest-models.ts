// Which of a gateway's models init takes: the ones that were named, or a good few.
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { DEFAULT_CONTEXT_WINDOW } from '../../domain/config/defaults.js';
import { isEffort } from '../../domain/config/effort.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { TIERS } from '../../domain/config/tiers.js';
import { modelId } from '../../domain/config/values.js';
import { AGENT_WINDOW } from '../../domain/known/local-servers.js';
import { rankModels } from '../../domain/ranking/rank-models.js';
import type { Config, ModelCatalog, ModelConfig, ScoreBoard } from '../../ports/index.js';
import { canBeAgent, type Offer } from './offers.js';

/** Each tier gets a first choice and a fallback. */
const PER_TIER = 2;
/** A list this short is someone's own choice already. */
const FEW = 8;
/** `:free` and its like are rationed, and Claude is what the user already has. */
const NOT_SUGGESTED = /\/.*:[a-z]+$|(^|\/)claude-/;

interface Knowledge {
  readonly config: Config;
  readonly scores: ScoreBoard | undefined;
  readonly catalog: ModelCatalog | undefined;
}

/** The offers of one gateway that lead a tier. With no scores to go by, all of a short list and none of a long one. */
export function suggestedOffers(offers: readonly Offer[], { config, ...known }: Knowledge): Offer[] {
  const able = offers.filter(canBeAgent);
  const roomy = able.filter(({ contextWindow = AGENT_WINDOW }) => contextWindow >= AGENT_WINDOW);
  const usual = roomy.filter(({ id }) => !NOT_SUGGESTED.test(id));
  const pool = [usual, roomy].find((list) => list.length > 0) ?? able;
  if (pool.length <= FEW) return pool;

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
  return pool.filter(({ id }) => leaders.includes(id));
}

export interface ModelName {
  readonly gateway: string;
  readonly id: string;
}

export interface Shelf {
  readonly gateway: string;
  readonly ids: readonly string[];
  /** The ids come from the gateway itself, so one that is not among them is probably a slip. */
  readonly isComplete: boolean;
}

/** Reads `id` or `gateway/id`. Ids hold slashes too, so the reading that a gateway lists wins. */
export function resolveModelName(text: string, shelves: readonly Shelf[]): Either<string, ModelName> {
  if (modelId.decode(text)._tag === 'Left') return left('is empty, or holds an invisible character.');
  const named = shelves.find(({ gateway }) => text.startsWith(`${gateway}/`) && text !== `${gateway}/`);
  const qualified = named && { gateway: named.gateway, id: text.slice(named.gateway.length + 1) };
  if (qualified && named.ids.includes(qualified.id)) return right(qualified);

  const listing = shelves.filter(({ ids }) => ids.includes(text));
  const [, level = ''] = /@(\w+)$/.exec(text) ?? [];
  if (listing.length === 0 && isEffort(level))
    return left('has an effort level, which belongs to a tier. Give it in --simple, --normal or --complex.');
  if (qualified && listing.length === 0) return right(qualified);
  const possible = listing.length > 0 ? listing : shelves.filter(({ isComplete }) => !isComplete);
  const [only] = possible;
  if (only && possible.length === 1) return right({ gateway: only.gateway, id: text });
  if (only) return left(`could be at more than one gateway. Write it as "${only.gateway}/${text}".`);
  const ids = shelves.flatMap((shelf) => shelf.ids);
  const withVendor = ids.find((id) => id.endsWith(`/${text}`));
  const hint = withVendor ? ` Did you mean "${withVendor}"?` : didYouMean(text, ids);
  return left(`is not listed.${hint} To use it anyway, write "${shelves[0]?.gateway ?? ''}/${text}".`);
}
