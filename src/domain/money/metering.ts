import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { AttemptStart, CauseKind, Needs, Patience } from '../../ports/index.js';
import { startOfDay } from './amounts.js';
import type { Bill, CallBounds, CallRecord } from './bill.js';
import { sumOf } from './tally.js';

/** How long a request waits for calls in flight to give back what they have reserved. */
export const RESERVATION_WAIT_MS = 100_000;
const POLL_MS = 150;

export interface Entry {
  readonly start: AttemptStart;
  readonly bill: Bill;
}

export interface ReservationRequest {
  /** Called afresh for each try, since a wait can cross into another day or price window. */
  readonly entryAt: (time: number) => Entry;
  readonly bounds: CallBounds;
  readonly mayWait: () => boolean;
  readonly signal: AbortSignal;
}

export interface ReservationRefusal {
  readonly kind: CauseKind;
  readonly message: string;
}

const patienceFor = ({ isMetered }: Bill): Patience => (isMetered ? 'full' : 'brief');

/** Reserves a call's worst-case cost, waiting while other calls' reservations fill a cap. */
export async function reserve(
  { clock, store }: Needs<'clock' | 'store'>,
  { entryAt, bounds, mayWait, signal }: ReservationRequest,
): Promise<Either<ReservationRefusal, Entry>> {
  for (;;) {
    if (signal.aborted) return left({ kind: 'cut', message: 'the request was cancelled' });
    const entry = entryAt(clock.now());
    const { start, bill } = entry;
    const reserved = await store.reserve(
      start,
      bill.limitedAccounts,
      (balances) => bill.reserve(bounds, balances),
      patienceFor(bill),
    );
    if (reserved._tag === 'Left') {
      const message = `work that costs money stops until it can be recorded. ${reserved.left.message}`;
      const kind = reserved.left.kind === 'busy' ? 'ledger-busy' : 'ledger';
      return bill.isMetered ? left({ kind, message }) : right(entry);
    }
    const refusal = reserved.right;
    if (!refusal) return right(entry);
    if (refusal.kind === 'cap' || !mayWait()) return left(refusal);
    await new Promise<void>((resolve) => clock.after(POLL_MS, resolve));
  }
}

/** Writes a call's row. The reply is paid for, so it goes out even if the store has to try again later. */
export async function record({ store }: Needs<'store'>, { start, bill }: Entry, call: CallRecord): Promise<void> {
  await store.settle(start, bill.allowanceAccounts, (balances) => bill.settle(call, balances), patienceFor(bill));
}

/** A cap's refusal, with what the cap has not seen. */
export async function withUnpriced({ clock, store }: Needs<'clock' | 'store'>, refusal: string): Promise<string> {
  const rows = await store.groups({ since: startOfDay(clock.now()) }, ['day']);
  const tokens = rows._tag === 'Right' ? sumOf(rows.right, ({ sums }) => sums.unpricedTokens) : 0;
  if (tokens === 0) return refusal;
  return `${refusal} Besides, ${tokens.toLocaleString('en-US')} unpriced tokens today count against no cap.`;
}
