import * as t from 'io-ts';
import { LEVELS } from '../../domain/config/effort.js';
import { isStep } from '../../domain/routing/steps.js';
import type { ModelAdjustments } from '../../ports/index.js';

const Steps = t.array(t.string);

const StoredAdjustments = t.intersection([
  t.type({
    identity: t.string,
    model: t.string,
    gateway: t.string,
    expiresAt: t.number,
    adjustments: t.partial({
      capField: t.keyof({ max_tokens: null, max_completion_tokens: null }),
      maxOutputTokens: t.number,
      contextWindow: t.number,
      staleSeals: t.array(t.string),
      isTextOnly: t.literal(true),
      refusedFields: t.array(t.string),
      levels: t.array(t.keyof(Object.fromEntries(LEVELS.map((level) => [level, null])))),
      steps: Steps,
    }),
  }),
  t.partial({ unproven: Steps }),
]);

export const isModelAdjustments = (value: unknown): value is ModelAdjustments =>
  StoredAdjustments.is(value) && [...(value.adjustments.steps ?? []), ...(value.unproven ?? [])].every(isStep);
