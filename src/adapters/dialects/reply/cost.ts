// What a gateway says that a call cost, in the forms that are known to be US dollars.
import { fieldsOf } from '../../system/outside-data.js';

const TICKS_PER_USD = 1e10;

const amountOf = (value: unknown): number | undefined =>
  typeof value === 'number' && value >= 0 && value < Infinity ? value : undefined;

const isInDollars = ({ currency, cost_currency }: Record<string, unknown>): boolean => {
  const named = currency ?? cost_currency ?? 'USD';
  return typeof named === 'string' && named.toUpperCase() === 'USD';
};

/** Perplexity adds up its tokens and fees. Venice splits a cost between dollars and DIEM, a credit of its own. */
function totalOf(cost: Record<string, unknown>): number | undefined {
  return isInDollars(cost) && !cost.diem ? amountOf(cost.total_cost ?? cost.usd) : undefined;
}

function gatewayCost(usage: Record<string, unknown>, beside: unknown): number | undefined {
  const ticks = amountOf(usage.cost_in_usd_ticks);
  // A host that resells a vendor's model and bills by itself, as Azure does xAI's, leaves the vendor's field at 0.
  const vendorCost =
    totalOf(fieldsOf(usage.cost ?? beside)) || (ticks && ticks / TICKS_PER_USD) || amountOf(usage.estimated_cost);
  return amountOf(usage.cost) ?? (vendorCost || undefined);
}

/** `beside` is a `cost` next to the usage, where Venice puts it. */
export function costIn(reported: unknown, beside: unknown): number | undefined {
  const usage = fieldsOf(reported);
  const details = fieldsOf(usage.cost_details);
  const cost = isInDollars(usage) && isInDollars(details) ? gatewayCost(usage, beside) : undefined;
  if (cost === undefined || usage.is_byok !== true) return cost;
  // With the user's own provider key, a gateway's cost is only its fee, and the provider bills the rest.
  const upstream = amountOf(details.upstream_inference_cost) || amountOf(usage.market_cost);
  return upstream ? cost + upstream : undefined;
}
