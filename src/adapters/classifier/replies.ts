import * as t from 'io-ts';
import type { DecisionModel, DecisionScore, TierAnswer } from '../../ports/index.js';
import { fieldsOf, orNull } from '../system/outside-data.js';

const Answered = t.type({ answers: t.type({ tier: t.type({ choice: t.string, confidence: t.number }) }) });
const Billed = t.type({ usage: t.UnknownRecord });

const amountIn = (value: unknown): number | undefined =>
  typeof value === 'number' && value >= 0 && value < Number.MAX_SAFE_INTEGER ? value : undefined;

/** An answer that cannot be read is still billed. */
export function readAnswer(body: unknown): TierAnswer {
  const usage = Billed.is(body) ? body.usage : {};
  const { choice, confidence } = Answered.is(body) ? body.answers.tier : ({} as Partial<TierAnswer>);
  const [inputTokens = 0, outputTokens = 0] = [usage.input_tokens, usage.output_tokens].map(amountIn);
  return {
    choice,
    confidence,
    inputTokens: Math.round(inputTokens),
    outputTokens: Math.round(outputTokens),
    reportedUsd: amountIn(usage.cost),
  };
}

const Lists = t.partial({ models: t.UnknownArray, data: t.UnknownArray });
const TypeSafeModel = t.type({ name: t.string });
const OpenRouterModel = t.intersection([
  t.type({ id: t.string, architecture: t.type({ output_modalities: t.array(t.string) }) }),
  t.partial({ pricing: t.UnknownRecord }),
]);

export function readModels(body: unknown): DecisionModel[] {
  const { models = [], data = [] } = Lists.is(body) ? body : {};
  return [
    ...models.filter(TypeSafeModel.is).map(({ name }) => ({ id: name })),
    ...data
      .filter(OpenRouterModel.is)
      .filter(({ architecture }) => architecture.output_modalities.includes('decisions'))
      // OpenRouter writes a price as text, and one that varies as a negative.
      .map(({ id, pricing }) => ({ id, price: amountIn(Number(pricing?.prompt)) })),
  ];
}

const Bench = t.type({ revision: t.string, systems: t.UnknownArray });
const System = t.intersection([
  t.type({ key: t.string, axes: t.type({ intelligence: t.number, calibration: t.number }) }),
  t.partial({ source_url: orNull(t.string), repo: orNull(t.string), capability: t.unknown }),
]);

/** JevBench ranks by capability only the systems that are within its limits on cost and delay. */
const isEligible = ({ capability }: t.TypeOf<typeof System>): boolean => fieldsOf(capability).eligible !== false;

export function readJevBench(body: unknown): { revision: string; systems: DecisionScore[] } | undefined {
  if (!Bench.is(body)) return undefined;
  const systems = body.systems
    .filter(System.is)
    .filter(isEligible)
    .map(({ key, source_url, repo, axes }) => ({
      key,
      repo: source_url ?? repo ?? undefined,
      capability: (axes.intelligence + axes.calibration) / 2,
    }));
  return systems.length > 0 ? { revision: body.revision, systems } : undefined;
}
