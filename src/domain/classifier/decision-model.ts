import type { DecisionModel, DecisionScore } from '../../ports/index.js';
import { DEFAULT_CLASSIFIER_URL } from '../config/defaults.js';
import { originOf } from '../known/origins.js';
import { PROVIDERS } from '../known/provider-rows.js';

export const TYPESAFE_ORIGIN = originOf(DEFAULT_CLASSIFIER_URL);
export const OPENROUTER_ORIGIN = originOf(PROVIDERS.openrouter.baseUrl);

const DEFAULT_MODELS = new Map([
  [TYPESAFE_ORIGIN, 'jev-latest'],
  [OPENROUTER_ORIGIN, '~typesafe/jev-latest'],
]);

/** Without `~`, a vendor, a `:variant` or a final `.0`. */
const plainName = (name: string): string =>
  (name.toLowerCase().split('/').findLast(Boolean) ?? '').replace(/^~|:.*$/g, '').replace(/\.0$/, '');

function capabilityOf({ id }: DecisionModel, scores: readonly DecisionScore[]): number | undefined {
  const matching = (nameOf: (score: DecisionScore) => string | undefined): number[] =>
    scores.filter((score) => plainName(nameOf(score) ?? '') === plainName(id)).map(({ capability }) => capability);
  const found = [matching(({ key }) => key), matching(({ repo }) => repo)].find((matches) => matches.length > 0);
  return found && plainName(id) !== '' ? Math.max(...found) : undefined;
}

export interface ChosenModel {
  /** Absent when no model is named, and the server uses its own. */
  readonly id?: string;
  /** Its JevBench score. Absent for a host's default. */
  readonly capability?: number;
}

/** The most capable model that a host serves, and on an exact tie the cheaper. With none scored, the host's default. */
export function chooseDecisionModel(
  baseUrl: string,
  served: readonly DecisionModel[],
  scores: readonly DecisionScore[],
): ChosenModel {
  const [best] = served
    .flatMap((model) => {
      const capability = capabilityOf(model, scores);
      return capability === undefined ? [] : { id: model.id, capability, price: model.price ?? Number.MAX_VALUE };
    })
    .sort((a, b) => b.capability - a.capability || a.price - b.price || (a.id < b.id ? -1 : 1));
  return best ? { id: best.id, capability: best.capability } : { id: DEFAULT_MODELS.get(originOf(baseUrl)) };
}
