import * as t from 'io-ts';
import { isLevel } from '../../domain/config/effort.js';
import type { CatalogProvider, DialectName, ListPrice, ModelFacts, Rates } from '../../ports/index.js';
import { fieldsOf } from '../system/outside-data.js';

export const MODELS_DEV_URL = 'https://models.dev/api.json';

export interface ProviderEntry extends Omit<CatalogProvider, 'models'> {
  readonly models: readonly ModelFacts[];
}

const isAmount = (value: unknown): value is number => typeof value === 'number' && value >= 0 && value < Infinity;
const amount = new t.Type(
  'amount',
  isAmount,
  (value, at) => (isAmount(value) ? t.success(value) : t.failure(value, at)),
  t.identity,
);

const Cost = t.partial({ input: amount, output: amount, cache_read: amount, cache_write: amount });
const Tiers = t.partial({
  tiers: t.array(t.intersection([Cost, t.type({ tier: t.type({ size: amount }) })])),
  context_over_200k: Cost,
});
const Model = t.partial({
  name: t.string,
  family: t.unknown,
  release_date: t.unknown,
  status: t.unknown,
  reasoning: t.boolean,
  tool_call: t.boolean,
  temperature: t.boolean,
  modalities: t.partial({ input: t.array(t.string), output: t.array(t.string) }),
  limit: t.partial({ context: amount, input: amount, output: amount }),
  cost: t.intersection([Cost, Tiers]),
  reasoning_options: t.array(t.partial({ type: t.string, values: t.UnknownArray })),
  interleaved: t.union([t.boolean, t.partial({ field: t.string })]),
  provider: t.partial({ npm: t.string, shape: t.string, api: t.string }),
});
const Provider = t.intersection([
  t.type({ models: t.UnknownRecord }),
  t.partial({ name: t.string, api: t.string, npm: t.string, env: t.UnknownArray }),
]);
const Status = t.keyof({ alpha: null, beta: null, deprecated: null });
type Model = t.TypeOf<typeof Model>;

const DIALECTS_BY_SDK: Readonly<Record<string, DialectName>> = {
  '@ai-sdk/openai': 'responses',
  '@ai-sdk/google': 'gemini',
  '@ai-sdk/anthropic': 'anthropic',
};

/** The packages that speak chat, with the URL of each that has one built in, which the catalog leaves out. */
const CHAT_SDKS = new Map([
  ['@ai-sdk/openai-compatible', undefined],
  ['@openrouter/ai-sdk-provider', undefined],
  ['@ai-sdk/azure', undefined],
  ['@ai-sdk/cerebras', 'https://api.cerebras.ai/v1'],
  ['@ai-sdk/cohere', 'https://api.cohere.ai/compatibility/v1'],
  ['@ai-sdk/deepinfra', 'https://api.deepinfra.com/v1/openai'],
  ['@ai-sdk/gateway', 'https://ai-gateway.vercel.sh/v1'],
  ['@ai-sdk/perplexity', 'https://api.perplexity.ai'],
  ['@ai-sdk/togetherai', 'https://api.together.xyz/v1'],
  ['venice-ai-sdk-provider', 'https://api.venice.ai/api/v1'],
]);

const ratesOf = (cost: t.TypeOf<typeof Cost>): Rates => ({
  input: cost.input,
  cachedInput: cost.cache_read,
  cacheWrite: cost.cache_write,
  output: cost.output,
});

function priceOf(cost: NonNullable<Model['cost']>): ListPrice {
  // `context_over_200k` is also written for higher thresholds, so it counts only where there are no tiers.
  const legacy = cost.context_over_200k ? [{ ...cost.context_over_200k, tier: { size: 200_000 } }] : [];
  const tiers = cost.tiers?.length ? cost.tiers : legacy;
  const longContext = tiers.map((tier) => ({ ...ratesOf(tier), above: tier.tier.size }));
  return { ...ratesOf(cost), longContext: longContext.sort((a, b) => a.above - b.above) };
}

function dialectOf({ provider }: Model): DialectName | undefined {
  if (provider?.shape) return provider.shape === 'responses' ? 'responses' : 'chat';
  return DIALECTS_BY_SDK[provider?.npm ?? ''];
}

function factsOf(id: string, model: Model): ModelFacts {
  const { limit, modalities, interleaved, family, release_date: released, status } = model;
  const levels = model.reasoning_options
    ?.find(({ type }) => type === 'effort')
    ?.values?.filter((value) => typeof value === 'string')
    .filter(isLevel);
  const field = typeof interleaved === 'object' ? interleaved.field : undefined;
  return {
    id,
    name: model.name ?? id,
    family: t.string.is(family) ? family : undefined,
    releaseDate: t.string.is(released) && /^\d{4}-\d\d(-\d\d)?$/.test(released) ? released : undefined,
    status: Status.is(status) ? status : undefined,
    writesOnlyText: modalities?.output?.every((kind) => kind === 'text'),
    // The catalog writes 0 for a limit that it does not know.
    contextWindow: limit?.input || limit?.context || undefined,
    outputLimit: limit?.output || undefined,
    seesImages: modalities?.input?.includes('image'),
    readsPdfs: modalities?.input?.includes('pdf'),
    callsTools: model.tool_call,
    reasons: model.reasoning,
    takesTemperature: model.temperature,
    levels: levels?.length ? levels : undefined,
    reasoningField: field === 'reasoning_content' || field === 'reasoning_details' ? field : undefined,
    dialect: dialectOf(model),
    baseUrl: model.provider?.api?.replace(/\/+$/, ''),
    price: model.cost && priceOf(model.cost),
  };
}

/** Reads models.dev's api.json. One odd entry costs that entry, not the catalog. */
export function readModelsDev(data: unknown): ProviderEntry[] {
  return Object.entries(fieldsOf(data)).flatMap(([id, provider]) => {
    if (!Provider.is(provider)) return [];
    const { name = id, api, npm: sdk, env } = provider;
    const dialect = CHAT_SDKS.has(sdk ?? '') ? 'chat' : DIALECTS_BY_SDK[sdk ?? ''];
    // A config names Responses model by model.
    const usual = api && dialect === 'responses' ? { provider: { npm: sdk } } : {};
    const models = Object.entries(provider.models).flatMap(([key, model]) =>
      Model.is(model) ? factsOf(key, { ...usual, ...model }) : [],
    );
    const baseUrl = api?.replace(/\/+$/, '') ?? CHAT_SDKS.get(sdk ?? '');
    const keyVariables = env?.filter(t.string.is);
    return models.length > 0 ? { id, name, baseUrl, sdk, dialect, keyVariables, models } : [];
  });
}
