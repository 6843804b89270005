// The score and cost by which a config's model is ranked and shown: measured, worked out from its price, or estimated.
import type { Candidate, ModelConfig, ScoreBoard, ScoreRow } from '../../ports/index.js';
import { listProvidersOf, providerAt } from '../known/model-facts.js';
import { termsFor } from '../money/terms.js';
import { estimateFrom, type Anchor, type Traits } from './estimate.js';
import { defaultRowOf, factsFor, familyFor, type ScoreContext } from './match.js';
import { taskCostAt } from './token-mix.js';

export interface Figures extends Pick<ScoreRow, 'effort' | 'score' | 'costPerTaskUsd' | 'isDefault'> {
  /** No benchmark ran this model at this level. */
  readonly isEstimated?: boolean;
}

/** What a task costs at the model's price. A subscription's work counts at list prices, since it uses up the plan. */
export function priceOf({ native, price }: ModelConfig, { config, catalog, scores }: ScoreContext): number | undefined {
  const gateway = native && config.gateways.get(native.gateway);
  const list = gateway
    ? termsFor({ gateway, modelId: native.id, price }, catalog).priceList
    : price && { source: 'config' as const, price };
  return list && taskCostAt(list, scores?.index?.mix);
}

function measured(model: ModelConfig, context: ScoreContext): readonly Figures[] {
  const family = familyFor(model, context);
  return context.scores?.index ? family.map((row) => ({ ...row, costPerTaskUsd: priceOf(model, context) })) : family;
}

function traitsOf(model: ModelConfig, context: ScoreContext): Traits | undefined {
  const priceUsd = priceOf(model, context);
  const { family, releaseDate } = factsFor(model, context) ?? {};
  return priceUsd ? { id: model.native?.id ?? model.key, priceUsd, family, releaseDate } : undefined;
}

function anchorOf(model: ModelConfig, context: ScoreContext): Anchor[] {
  const { score, costPerTaskUsd } = defaultRowOf(measured(model, context).filter((row) => row.costPerTaskUsd)) ?? {};
  const traits = costPerTaskUsd && traitsOf(model, context);
  return traits && score !== undefined ? [{ ...traits, score, costPerTaskUsd }] : [];
}

/** The scored models that the catalog lists for a gateway, or else those of the config. */
function anchorsAt(name: string | undefined, context: ScoreContext): Anchor[] {
  const { config, catalog } = context;
  const gateway = config.gateways.get(name ?? '');
  const providers = gateway
    ? [providerAt(catalog, gateway.baseUrl), ...listProvidersOf(gateway).map((id) => catalog?.providers.get(id))]
    : [];
  const ids = new Set(providers.flatMap((provider) => [...(provider?.models.keys() ?? [])]));
  const listed = [...ids].flatMap((id) =>
    anchorOf({ key: id, native: { gateway: name ?? '', id, contextWindow: 0 } }, context),
  );
  return listed.length > 0 ? listed : [...config.models.values()].flatMap((model) => anchorOf(model, context));
}

/** Gives a model's rows by its key. Keep it for many keys: it looks through a gateway's catalog only once. */
export function figuresIn(context: ScoreContext): (key: string) => readonly Figures[] {
  const anchors = new Map<string | undefined, Anchor[]>();
  const bestScore = Math.max(...(context.scores?.rows ?? []).map(({ score }) => score));
  return (key) => {
    const model = context.config.models.get(key);
    if (!model || !context.scores) return [];
    const rows = measured(model, context);
    const traits = rows.length === 0 && traitsOf(model, context);
    if (!traits) return rows;
    const gateway = model.native?.gateway;
    const known = anchors.get(gateway) ?? anchorsAt(gateway, context);
    anchors.set(gateway, known);
    const estimate = estimateFrom(known, traits, bestScore);
    return estimate ? [{ ...estimate, effort: 'default', isEstimated: true }] : [];
  };
}

type Shown = Partial<Pick<Figures, 'score' | 'costPerTaskUsd' | 'isEstimated'>>;

function rowAt(rows: readonly Figures[], { effort }: Candidate, scores: ScoreBoard | undefined): Figures | undefined {
  const usual = defaultRowOf(rows);
  if (!effort) return usual;
  const own = rows.find((row) => row.effort === effort);
  // A figure for the whole model is only a guess at one of its levels.
  return own ?? (usual && (scores?.index || usual.isEstimated) ? { ...usual, isEstimated: true } : undefined);
}

/** Gives the numbers to show beside a saved candidate. */
export function shownIn(context: ScoreContext): (candidate: Candidate) => Shown {
  const figuresOf = figuresIn(context);
  return (candidate) => {
    const model = context.config.models.get(candidate.key);
    // With no scores, its price is what gave it its place.
    if (!context.scores) return { costPerTaskUsd: model && priceOf(model, context) };
    const { score, costPerTaskUsd, isEstimated } = rowAt(figuresOf(candidate.key), candidate, context.scores) ?? {};
    return { score, costPerTaskUsd, ...(isEstimated && { isEstimated }) };
  };
}
