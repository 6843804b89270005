import { nearestLevel } from '../../../domain/config/effort.js';
import type { Quirks } from '../../../domain/known/quirks.js';
import { limitOn, takes } from '../../../domain/routing/steps.js';
import type { Level, ModelCall } from '../../../ports/index.js';
import { digest, issuerOf } from '../provider-state.js';
import { quirksOf } from '../quirks.js';
import { isMinorField, withSteps } from './plain-quirks.js';

/** A call, with what every dialect works out about it. */
export interface Attempt extends ModelCall {
  readonly quirks: Quirks;
  readonly issuer: string;
  /** The same on every turn of the conversation, and says nothing about it. */
  readonly cacheKey: string;
  /** The level that goes on the wire. */
  readonly level?: Level;
  readonly maxTokens: number;
  /** Gives `value` unless the model refuses `field`. A field sent this way is left out once a refusal names it. */
  readonly optional: <Value>(field: string, value: Value | undefined) => Value | undefined;
  readonly optionalFieldsSent: ReadonlySet<string>;
}

export function planAttempt(call: ModelCall): Attempt {
  const { target, request } = call;
  const { adjustments } = target;
  const quirks = withSteps(quirksOf(target), adjustments);
  const optionalFieldsSent = new Set<string>();
  return {
    ...call,
    quirks,
    issuer: issuerOf(target),
    cacheKey: digest(call.conversation, 32),
    level: target.level && quirks.levels ? nearestLevel(target.level, quirks.levels) : target.level,
    maxTokens: Math.min(request.max_tokens, adjustments.maxOutputTokens ?? Infinity, limitOn('cap', adjustments)),
    optional(field, value) {
      if (value === undefined || quirks.refuses.includes(field)) return undefined;
      if (takes(adjustments, 'optional-fields') && isMinorField(field)) return undefined;
      optionalFieldsSent.add(field);
      return value;
    },
    optionalFieldsSent,
  };
}

export const bearer = ({ target: { apiKey } }: Attempt): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {};
