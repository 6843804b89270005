import * as t from 'io-ts';
import type { Usage } from '../../../ports/index.js';
import { orNull } from '../../system/outside-data.js';
import type { Charges } from './decoder.js';

const numberThat = (name: string, holds: (value: number) => boolean): t.Type<number> => {
  const is = (value: unknown): value is number => typeof value === 'number' && value >= 0 && holds(value);
  return new t.Type(
    name,
    is,
    (value, context) => (is(value) ? t.success(value) : t.failure(value, context)),
    t.identity,
  );
};

export const Count = orNull(numberThat('Count', Number.isSafeInteger));
const Dollars = numberThat('Dollars', Number.isFinite);

const Cost = t.type({ cost: Dollars });
const OwnKey = t.type({ is_byok: t.literal(true) });
const UpstreamCost = t.type({ cost_details: t.type({ upstream_inference_cost: Dollars }) });

/** With the user's own provider key, OpenRouter's `cost` is only its fee, and the provider bills the rest. */
function costIn(usage: unknown): number | undefined {
  if (!Cost.is(usage)) return undefined;
  const { cost } = usage;
  if (!OwnKey.is(usage)) return cost;
  return UpstreamCost.is(usage) ? cost + usage.cost_details.upstream_inference_cost : undefined;
}

/** Counts that are unreadable or all zero are no counts, so that the call is estimated and not taken for free. */
export function chargesOf(reported: unknown, read: (reported: unknown) => Usage | undefined): Charges {
  const usage = read(reported);
  const reportedUsd = costIn(reported);
  return {
    ...(usage && Object.values(usage).some(Boolean) && { usage }),
    ...(reportedUsd !== undefined && { reportedUsd }),
  };
}
