import { map } from 'fp-ts/lib/Either.js';
import { DAY_MS, dayOf, startOfDay } from '../../domain/money/amounts.js';
import type { Folded, Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { DETAILED_DAYS } from './period.js';

export interface FoldedLedger extends Folded {
  /** The first UTC day that keeps its calls. */
  readonly before: string;
}

/** Folds the calls of the UTC days that ended more than `days` ago into daily totals. */
export async function foldLedger(
  { clock, store }: Needs<'clock' | 'store'>,
  days: number,
): Promise<Result<FoldedLedger>> {
  if (!(days >= DETAILED_DAYS))
    return fail(
      'bad-input',
      `--fold-days must be at least ${DETAILED_DAYS}, since reports on the past ${DETAILED_DAYS} days need each call's time.`,
    );
  const before = startOfDay(Math.max(0, clock.now() - days * DAY_MS));
  return map((folded: Folded) => ({ ...folded, before: dayOf(before) }))(await store.fold(before));
}
