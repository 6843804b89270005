import type { Knex } from 'knex';
import { replaces } from '../../domain/money/estimates.js';
import { sumOf } from '../../domain/money/tally.js';
import { isTeamAccount, TEAM_ACCOUNT } from '../../domain/money/team-accounts.js';
import type { AttemptOutcome, AttemptStart, Balances, Charges, Reservation, Settlement } from '../../ports/index.js';
import type { Share } from './outbox.js';
import { prepared } from './prepared.js';
import { toRow, type Row } from './rows.js';

const insertPending = prepared((database, row: Row) => database('pending').insert(row));
const deletePending = prepared<{ id: string }, number>((database, key) => database('pending').where(key).delete());
const selectPending = prepared<[], Pending[]>((database) =>
  database('pending').orderBy('started_at').select('if_orphaned'),
);
const insertAttempt = prepared((database, row: Row) => database('attempts').insert(row));
const addSpent = prepared((database, row: { account: string; spent: number }) =>
  database('balances')
    .insert(row)
    .onConflict('account')
    .merge({ spent: database.raw('balances.spent + excluded.spent') }),
);

/** An account's total, or what one call in flight holds. */
interface BalanceRow {
  readonly account: string | null;
  readonly spent: number | null;
  readonly held: string | null;
}

/** One statement, or a call that settled between two would be counted twice. */
const selectBalances = prepared<readonly string[], BalanceRow[]>((database, accounts) =>
  database('balances')
    .whereIn('account', accounts)
    .select('account', 'spent', database.raw('null as held'))
    .unionAll(database('pending').select(database.raw('null, null'), 'held')),
);

export interface Pending {
  readonly if_orphaned: string;
}

export const readPending = (row: Pending): [AttemptStart, Settlement] =>
  JSON.parse(row.if_orphaned) as [AttemptStart, Settlement];

export async function hold(
  transaction: Knex,
  lease: string,
  start: AttemptStart,
  { held, ifOrphaned }: Reservation,
): Promise<void> {
  await insertPending(transaction, {
    id: start.id,
    lease,
    // A process from before leases that is still running takes this for a live one, and so respects the hold.
    pid: 0,
    started_at: start.startedAt,
    held: JSON.stringify(held),
    if_orphaned: JSON.stringify([start, ifOrphaned]),
  });
}

/** A team's accounts are kept in its database. */
async function charge(transaction: Knex, charges: Charges, sign: 1 | -1): Promise<void> {
  for (const [account, amount] of Object.entries(charges))
    if (!isTeamAccount(account)) await addSpent(transaction, { account, spent: sign * amount });
}

interface Recorded {
  readonly seq: number;
  readonly outcome: AttemptOutcome;
  /** Kept only with an estimate, to take it back by. */
  readonly charges: string | null;
}

/** Found through the index of start times: one of ids would make every call dearer as the ledger grows. */
const recordOf = (transaction: Knex, { id, startedAt }: AttemptStart): Promise<Recorded | undefined> =>
  transaction('attempts').where({ started_at: startedAt, id }).first<Recorded | undefined>('seq', 'outcome', 'charges');

const chargesOf = (recorded: Recorded | undefined): Charges => JSON.parse(recorded?.charges ?? '{}') as Charges;

async function takeBack(transaction: Knex, estimate: Recorded): Promise<void> {
  await transaction('attempts').where({ seq: estimate.seq }).delete();
  await charge(transaction, chargesOf(estimate), -1);
}

/** What counts against a team's caps. A bill that was made just before the machine joined names no team account. */
export const teamAmountOf = ({ end, charges }: Settlement): number => charges[TEAM_ACCOUNT] ?? end.cost.priced;

/** The reservation, the row, the totals and the outbox change together, and an attempt is counted once. */
export async function post(
  transaction: Knex,
  start: AttemptStart,
  accounts: readonly string[],
  decide: (balances: Balances) => Settlement,
  share?: Share,
): Promise<void> {
  const wasHeld = (await deletePending(transaction, { id: start.id })) > 0;
  const recorded = wasHeld ? undefined : await recordOf(transaction, start);
  if (recorded?.charges === null) return;
  const [balances, estimate] = [await readBalances(transaction, accounts), chargesOf(recorded)];
  const { end, charges } = decide((account) => {
    const { spent, reserved } = balances(account);
    return { spent: spent - (estimate[account] ?? 0), reserved };
  });
  if (recorded) {
    if (!replaces(end, { outcome: recorded.outcome, isEstimated: true })) return;
    await takeBack(transaction, recorded);
  }
  await insertAttempt(transaction, {
    ...toRow(start, end),
    charges: end.isEstimated ? JSON.stringify(charges) : null,
  });
  await charge(transaction, charges, 1);
  await share?.(transaction, { ...start, ...end }, teamAmountOf({ end, charges }));
}

/** Puts back the reservation of a call that is still running, in place of any estimate that was made for it. */
export async function holdAgain(
  transaction: Knex,
  lease: string,
  start: AttemptStart,
  reservation: Reservation,
): Promise<void> {
  const recorded = await recordOf(transaction, start);
  if (recorded && recorded.outcome !== 'orphaned') return;
  if (recorded) await takeBack(transaction, recorded);
  await deletePending(transaction, { id: start.id });
  await hold(transaction, lease, start, reservation);
}

export const pendingAttempts = async (database: Knex): Promise<AttemptStart[]> =>
  (await selectPending(database, [])).map((row) => readPending(row)[0]);

export async function readBalances(database: Knex, accounts: readonly string[]): Promise<Balances> {
  if (accounts.length === 0) return () => ({ spent: 0, reserved: 0 });
  const rows = await selectBalances(database, accounts);
  const held = rows.flatMap((row) => (row.held === null ? [] : [JSON.parse(row.held) as Charges]));
  return (account) => ({
    spent: rows.find((row) => row.account === account)?.spent ?? 0,
    reserved: sumOf(held, (charges) => charges[account] ?? 0),
  });
}
