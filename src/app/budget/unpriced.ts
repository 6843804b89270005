import { startOfDay } from '../../domain/money/amounts.js';
import { sumOf } from '../../domain/money/tally.js';
import type { Needs } from '../../ports/index.js';

/** A cap's refusal, with what the cap has not seen. */
export async function withUnpriced({ clock, store }: Needs<'clock' | 'store'>, refusal: string): Promise<string> {
  const rows = await store.groups({ since: startOfDay(clock.now()) }, ['day']);
  const tokens = rows._tag === 'Right' ? sumOf(rows.right, ({ sums }) => sums.unpricedTokens) : 0;
  if (tokens === 0) return refusal;
  return `${refusal} Besides, ${tokens.toLocaleString('en-US')} unpriced tokens today count against no cap.`;
}
