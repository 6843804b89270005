// Reservations written before migration 003, or after it by a process that was already running. They have no lease,
// and their writer would record a call a second time if it were estimated too soon.
import type { Knex } from 'knex';
import { likelyUsage } from '../../domain/money/estimates.js';
import { promptTokens, valueAt } from '../../domain/money/pricing.js';
import type { Settlement } from '../../ports/index.js';
import { isRunning } from '../system/signal.js';
import { post, readPending, type Pending } from './accounts.js';

/** Past this, the row's pid is taken to name another process. */
const LONGEST_CALL_MS = 3_600_000;

/** Such a row holds its worst case as its estimate. */
function likely({ end, charges }: Settlement): Settlement {
  const usage = likelyUsage(promptTokens(end.usage), end.usage.output);
  const { amount, unpricedTokens } = valueAt(end.rates, usage);
  const share = Math.min(1, amount / Math.max(1, end.cost.priced + end.cost.covered));
  const scaled = (nanos: number): number => Math.round(nanos * share);
  return {
    end: {
      ...end,
      usage,
      cost: { priced: scaled(end.cost.priced), covered: scaled(end.cost.covered), unpricedTokens },
    },
    charges: Object.fromEntries(Object.entries(charges).map(([account, nanos]) => [account, scaled(nanos)])),
  };
}

export async function settleUnleased(transaction: Knex, now: number): Promise<void> {
  const rows = await transaction('pending')
    .whereNull('lease')
    .select<(Pending & { pid: number; started_at: number })[]>();
  for (const row of rows) {
    if (row.pid !== process.pid && isRunning(row.pid) && Math.abs(now - row.started_at) < LONGEST_CALL_MS) continue;
    const [start, worstCase] = readPending(row);
    await post(transaction, start, [], () => likely(worstCase));
  }
}
