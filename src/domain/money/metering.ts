import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { AttemptStart, Balances, CauseKind, Needs, Patience, Reservation } from '../../ports/index.js';
import { startOfDay } from './amounts.js';
import type { Bill, CallBounds, CallRecord } from './bill.js';
import { sumOf } from './tally.js';
import { isTeamAccount } from './team-accounts.js';
import type { Place, WaitingLine } from './waiting-line.js';

/** How long a request waits for calls in flight to give back what they have reserved. */
export const RESERVATION_WAIT_MS = 100_000;

export interface Entry {
  readonly start: AttemptStart;
  readonly bill: Bill;
  readonly isNearCap?: boolean;
}

export interface ReservationRequest {
  /** Called afresh for each try, since a wait can cross into another day or price window. */
  readonly entryAt: (time: number) => Entry;
  readonly bounds: CallBounds;
  /** A bound on the prompt's tokens that may be tighter, and takes some work. It is asked for only near a cap. */
  readonly countedBound: () => number;
  readonly line: WaitingLine;
  /** The same for each call that is made for one request. */
  readonly request: object;
  readonly teamOutage: TeamOutageSeen;
  readonly mayWait: () => boolean;
  readonly signal: AbortSignal;
}

export interface ReservationRefusal {
  readonly kind: CauseKind;
  readonly message: string;
}

/** Shared by a request's calls, so that only the first waits to learn that the team's database is down. */
export interface TeamOutageSeen {
  refusal?: ReservationRefusal;
}

export const unrecordable = (cause: string): string => `work that costs money stops until it can be recorded. ${cause}`;

export const teamCapUnchecked = (cause: string): string =>
  `work that costs money stops until the team's cap can be checked. ${cause}`;

const patienceFor = ({ isMetered }: Bill): Patience => (isMetered ? 'full' : 'brief');

/** Whether only the team's database can say that the call may start. */
export const needsTeamRoom = ({ limits = {} }: Reservation): boolean => Object.keys(limits).some(isTeamAccount);

/**
 * One try. The line learns of its result before the ledger takes another. Room under a team's cap is only a guess until
 * the store has answered, so such a call keeps its place until then.
 */
async function reserveNow(
  { clock, store }: Needs<'clock' | 'store'>,
  { entryAt, bounds, countedBound, line, teamOutage }: ReservationRequest,
  place: Place,
): Promise<Either<ReservationRefusal, Entry>> {
  let entry = entryAt(clock.now());
  const following = entry.bill.isMetered ? store.followTeam?.() : undefined;
  if (following) entry = await following.then(() => entryAt(clock.now()));
  const { start, bill } = entry;
  const found = { isNearCap: false, needsTeam: false };
  const decide = (balances: Balances): Either<ReservationRefusal, Reservation> => {
    found.isNearCap = bill.isNearCap(bounds, balances);
    const promptTokensAtMost = Math.min(bounds.promptTokensAtMost, found.isNearCap ? countedBound() : Infinity);
    const decision = bill.reserve({ ...bounds, promptTokensAtMost }, balances, (cap) => line.isBehindAt(place, cap));
    found.needsTeam = decision._tag === 'Right' && needsTeamRoom(decision.right);
    if (found.needsTeam) return teamOutage.refusal ? left(teamOutage.refusal) : decision;
    line.stand(place, (decision._tag === 'Left' ? decision.left.full : undefined) ?? []);
    return decision;
  };
  const reserved = await store.reserve(start, bill.limitedAccounts, decide, patienceFor(bill));
  if (reserved._tag === 'Left' && bill.isMetered) {
    const { kind, message } = reserved.left;
    if (kind !== 'busy') return left({ kind: 'ledger', message: unrecordable(message) });
    if (!found.needsTeam) return left({ kind: 'ledger-busy', message: unrecordable(message) });
    teamOutage.refusal = { kind: 'ledger-busy', message: teamCapUnchecked(message) };
    return left(teamOutage.refusal);
  }
  const refusal = reserved._tag === 'Right' && reserved.right;
  return refusal
    ? left({ kind: refusal.kind, message: refusal.message })
    : right({ start, bill, isNearCap: found.isNearCap });
}

/** Reserves a call's worst-case cost, waiting its turn while other calls' reservations fill a cap. */
export async function reserve(
  ports: Needs<'clock' | 'store'>,
  asked: ReservationRequest,
): Promise<Either<ReservationRefusal, Entry>> {
  const { line, request, mayWait, signal } = asked;
  const place = line.placeOf(request);
  try {
    while (!signal.aborted) {
      const reserved = await reserveNow(ports, asked, place);
      if (reserved._tag === 'Right' || reserved.left.kind !== 'cap-reserved' || !mayWait()) return reserved;
      await line.wait(place, ports.clock, signal);
    }
    return left({ kind: 'cut', message: 'the request was cancelled' });
  } finally {
    line.stand(place, []);
  }
}

/** Writes a call's row. The reply is paid for, so it goes out even if the store has to try again later. */
export async function record(
  { store }: Needs<'store'>,
  line: WaitingLine,
  { start, bill }: Entry,
  call: CallRecord,
): Promise<void> {
  await store.settle(start, bill.allowanceAccounts, (balances) => bill.settle(call, balances), patienceFor(bill));
  if (bill.isMetered) line.wakeAll();
}

/** A cap's refusal, with what the cap has not seen. */
export async function withUnpriced({ clock, store }: Needs<'clock' | 'store'>, refusal: string): Promise<string> {
  const rows = await store.groups({ since: startOfDay(clock.now()) }, ['day']);
  const tokens = rows._tag === 'Right' ? sumOf(rows.right, ({ sums }) => sums.unpricedTokens) : 0;
  if (tokens === 0) return refusal;
  return `${refusal} Besides, ${tokens.toLocaleString('en-US')} unpriced tokens today count against no cap.`;
}
