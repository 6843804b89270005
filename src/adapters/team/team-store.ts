import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { needsTeamRoom } from '../../domain/money/metering.js';
import { isTeamAccount } from '../../domain/money/team-accounts.js';
import type {
  AttemptStart,
  Balances,
  Charges,
  Patience,
  Problem,
  Reservation,
  Result,
  Store,
} from '../../ports/index.js';

/** What came of asking for room. */
export interface Met {
  readonly isTaken: boolean;
  /** The team's, without this hold. */
  readonly balances: Balances;
}

/** Where a call's hold under the team's caps is kept. */
export interface TeamHolds {
  /** The latest figures, which refuse only a call that the spend alone refuses. */
  hopeful(): Balances;
  ask(start: AttemptStart, reservation: Reservation): Promise<Result<Met>>;
  /** For a call that needs no room. Nothing waits for it. */
  tell(start: AttemptStart, reservation: Reservation): void;
  withdraw(id: string): void;
  /** Fresh, and with this machine's rows. */
  balances(): Promise<Result<Balances>>;
}

export const unreachable = (problem: Problem): TeamHolds => ({
  hopeful: () => () => ({ spent: 0, reserved: 0 }),
  ask: () => Promise.resolve(left(problem)),
  balances: () => Promise.resolve(left(problem)),
  tell: () => undefined,
  withdraw: () => undefined,
});

/** As in any store, an account that was not asked for shows nothing. */
const withTeam =
  (local: Balances, team: Balances, accounts: readonly string[]): Balances =>
  (account) =>
    (isTeamAccount(account) && accounts.includes(account) ? team : local)(account);

/** The database has the last word, even if its cap is no longer the one that the call went by. */
function filled(balances: Balances, limits: Charges = {}): Balances {
  const room = (account: string): number => (limits[account] ?? 0) - balances(account).spent;
  const accounts = Object.keys(limits).filter(isTeamAccount);
  if (accounts.some((account) => balances(account).reserved >= room(account))) return balances;
  return (account) => ({ ...balances(account), reserved: Math.max(balances(account).reserved, room(account)) });
}

/**
 * Decides on the figures at hand, and records a call that needs no room under a team's cap. Any other first gets its
 * hold from the database, and is then decided again, on the figures that the hold met. No lock spans that wait.
 */
async function reserveInTeam<CapRefusal>(
  { local, holds }: { readonly local: Store; readonly holds: TeamHolds },
  start: AttemptStart,
  accounts: readonly string[],
  decide: (balances: Balances) => Either<CapRefusal, Reservation>,
  patience?: Patience,
): Promise<Result<CapRefusal | undefined>> {
  async function attempt(team: () => Balances, hasHold: boolean) {
    let reservation = undefined as Reservation | undefined;
    const decideHere = (balances: Balances): Either<CapRefusal | undefined, Reservation> => {
      const decision = decide(withTeam(balances, team(), accounts));
      reservation = decision._tag === 'Right' ? decision.right : undefined;
      return reservation && needsTeamRoom(reservation) && !hasHold ? left(undefined) : decision;
    };
    const result = await local.reserve(start, accounts, decideHere, patience);
    return { result, reservation: result._tag === 'Right' ? reservation : undefined };
  }

  let { result, reservation } = await attempt(() => holds.hopeful(), false);
  while (reservation && needsTeamRoom(reservation)) {
    const met = await holds.ask(start, reservation);
    if (met._tag === 'Left') return met;
    const { isTaken, balances } = met.right;
    const shown = isTaken ? balances : filled(balances, reservation.limits);
    ({ result, reservation } = await attempt(() => shown, isTaken));
    if (!isTaken) continue;
    if (!reservation) holds.withdraw(start.id);
    return result;
  }
  if (reservation) holds.tell(start, reservation);
  return result;
}

/** The part of a store that differs in a team. */
export const storeInTeam = (local: Store, holds: TeamHolds): Pick<Store, 'reserve' | 'balances'> => ({
  reserve: (...call) => reserveInTeam({ local, holds }, ...call),
  async balances(accounts) {
    const own = await local.balances(accounts);
    if (own._tag === 'Left') return own;
    const team = await holds.balances();
    return team._tag === 'Left' ? team : right(withTeam(own.right, team.right, accounts));
  },
});
