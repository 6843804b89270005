// What a team's database does not have yet. An entry is written with its row, and removed once the database has it.
// So a database that is restored from a backup is not sent the later rows again. Each machine's ledger still has them.
import type { Knex } from 'knex';
import type { Attempt, Nanos, Result } from '../../ports/index.js';
import type { Connection } from './connection.js';
import { prepared } from './prepared.js';
import type { Row } from './rows.js';

/** One reading of the database's clock, and this machine's at the same moment. */
export interface ClockReading {
  readonly database: number;
  readonly machine: number;
}

export interface Recipient {
  /** Names a database and a member, so that an entry goes to no other. */
  readonly address: string;
  readonly reading: ClockReading;
}

export interface Entry {
  readonly seq: number;
  readonly attempt: Attempt;
  /** What it counts against the team's caps. */
  readonly amount: Nanos;
  readonly writtenAt: number;
  /** The last before it was written. */
  readonly reading: ClockReading;
}

export interface Unsent {
  readonly entries: number;
  readonly amount: Nanos;
}

/** Who is to get what began at this time, if anyone. */
export type RecipientAt = (time: number) => Recipient | undefined;

export type Share = (transaction: Knex, attempt: Attempt, amount: Nanos) => Promise<void>;

const insertEntry = prepared((database, row: Row) => database('outbox').insert(row));

export const sharing =
  (recipientAt: RecipientAt, now: () => number): Share =>
  async (transaction, attempt, amount) => {
    const recipient = recipientAt(attempt.startedAt);
    if (!recipient) return;
    const entry: Omit<Entry, 'seq'> = { attempt, amount, writtenAt: now(), reading: recipient.reading };
    await insertEntry(transaction, { address: recipient.address, amount, entry: JSON.stringify(entry) });
  };

export interface Outbox {
  /** The newest go first, since they release the holds of calls that have just ended. `rest` is what they leave. */
  newest(address: string, limit: number): Promise<Result<{ entries: Entry[]; rest: Unsent }>>;
  /** With those that are set aside. */
  unsent(address: string): Promise<Result<Unsent>>;
  remove(entries: readonly Entry[]): Promise<Result<void>>;
  /** Keeps an entry that the database will not take, out of the way of the rest. */
  setAside(entry: Entry): Promise<Result<void>>;
  putBack(address: string): Promise<Result<void>>;
}

const ASIDE = 'rejected by ';

const queued = (database: Knex, address: string): Knex.QueryBuilder => database('outbox').where({ address });

const sumOf = (query: Knex.QueryBuilder, database: Knex): Promise<Unsent> =>
  query.first(database.raw('count(*) as entries, total(amount) as amount')) as Promise<Unsent>;

export const createOutbox = (connection: Connection): Outbox => ({
  newest: (address, limit) =>
    connection.use(async ({ reader }) => {
      const query = queued(reader, address).orderBy('seq', 'desc').limit(limit);
      const rows = await query.select<{ seq: number; entry: string }[]>('seq', 'entry');
      const last = rows[limit - 1];
      return {
        entries: rows.map(({ seq, entry }) => ({ ...(JSON.parse(entry) as Entry), seq })),
        rest: last
          ? await sumOf(queued(reader, address).where('seq', '<', last.seq), reader)
          : { entries: 0, amount: 0 },
      };
    }, 'brief'),
  unsent: (address) =>
    connection.read((database) => sumOf(queued(database, address).orWhere({ address: ASIDE + address }), database)),
  remove: (entries) =>
    connection.write(async (transaction) => {
      const sent = JSON.stringify(entries.map(({ seq }) => seq));
      await transaction('outbox').whereRaw('seq in (select value from json_each(?))', sent).delete();
    }, 'brief'),
  setAside: ({ seq }) =>
    connection.write(async (transaction) => {
      await transaction('outbox')
        .where({ seq })
        .update({ address: transaction.raw('? || address', ASIDE) });
    }, 'brief'),
  putBack: (address) =>
    connection.write(async (transaction) => {
      await queued(transaction, ASIDE + address).update({ address });
    }),
});
