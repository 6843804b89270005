import * as t from 'io-ts';
import { searchFeesUsd } from '../../../domain/known/search-fees.js';
import type { Usage } from '../../../ports/index.js';
import { fieldsOf, orNull } from '../../system/outside-data.js';
import type { Attempt } from '../request/attempt.js';
import { costIn } from './cost.js';
import type { Charges } from './decoder.js';

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

export const Count = orNull(
  new t.Type('Count', isCount, (value, at) => (isCount(value) ? t.success(value) : t.failure(value, at)), t.identity),
);

/** For a count that gateways give under several names, and fill with 0 under the others. */
export const firstCount = (...values: unknown[]): number =>
  values.find((value): value is number => isCount(value) && value > 0) ?? 0;

/** What a reply says of its bill outside its usage. */
interface Beside {
  readonly cost?: unknown;
  /** The web searches that the reply shows. */
  readonly searches?: number;
}

function searchesIn(reported: unknown, shown: number | undefined): number {
  const usage = fieldsOf(reported);
  return firstCount(
    fieldsOf(usage.server_tool_use).web_search_requests,
    fieldsOf(usage.server_tool_use_details).web_search_requests,
    fieldsOf(usage.server_side_tool_usage_details).web_search_calls,
    shown,
  );
}

/** Counts that are unreadable or all zero are no counts, so that the call is estimated and not taken for free. */
export function chargesOf(
  { target }: Attempt,
  reported: unknown,
  read: (reported: unknown) => Usage | undefined,
  beside: Beside = {},
): Charges {
  const usage = read(reported);
  const reportedUsd = costIn(reported, beside.cost);
  const searches = searchesIn(reported, beside.searches);
  return {
    ...(usage && Object.values(usage).some(Boolean) && { usage }),
    ...(reportedUsd !== undefined && { reportedUsd }),
    ...(searches > 0 && { feesUsd: searchFeesUsd(target.modelId, searches) }),
  };
}
