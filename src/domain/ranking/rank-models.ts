import type { Candidate, Config, Effort } from '../../ports/index.js';
import { figuresIn, priceOf, type Figures } from './figures.js';
import { defaultRowOf, factsFor, hasLevels, type ScoreContext } from './match.js';
import type { Entry } from './orders.js';
import { rankEntries, type Ranking } from './rank-entries.js';

export interface RankingRequest extends ScoreContext {
  readonly config: Pick<Config, 'models' | 'gateways' | 'avoidGateways' | 'gatewayOrder'>;
  /** The models to rank, if not all. Where nothing else tells two apart, this order does. */
  readonly keys?: readonly string[];
}

/** An entry for each level with a score and a cost, or else a single one. None is a candidate that loading refuses. */
function entriesOf(key: string, family: readonly Figures[], context: ScoreContext): Entry[] {
  const model = context.config.models.get(key);
  const gateway = model?.native?.gateway;
  if (model && family.length === 0) {
    const { releaseDate } = factsFor(model, context) ?? {};
    return [{ candidate: { key }, gateway, costPerTaskUsd: priceOf(model, context), releaseDate }];
  }
  const at = (effort: Effort): Candidate => (hasLevels(family) ? { key, effort } : { key });
  const costed = family.filter((row) => row.costPerTaskUsd !== undefined);
  // With nothing to choose a level by, the model runs as it ships.
  if (costed.length === 0) return [{ candidate: at('default'), gateway, score: defaultRowOf(family)?.score }];
  return costed.map(({ effort, score, costPerTaskUsd, isEstimated }) => ({
    candidate: at(effort),
    gateway,
    score,
    costPerTaskUsd,
    isEstimated,
  }));
}

/** Proposes each tier's order for the models of a config. */
export function rankModels(request: RankingRequest): Ranking {
  const { models, avoidGateways, gatewayOrder } = request.config;
  const keys = [...new Set(request.keys ?? models.keys())].filter((key) => models.has(key));
  const figuresOf = figuresIn(request);
  const entries = keys.flatMap((key) => entriesOf(key, figuresOf(key), request));
  const isIndex = request.scores?.index !== undefined;
  return rankEntries(entries, { avoidGateways, gatewayOrder, keyOrder: request.keys && keys, isIndex });
}
