import { left, right } from 'fp-ts/lib/Either.js';
import type { Knex } from 'knex';
import type { Nanos, Result, TeamLedger, TeamStanding } from '../../ports/index.js';
import type { TeamConnection } from './connection/connection.js';
import type { TeamDatabase } from './database/team-database.js';
import { asOf } from './figures.js';
import type { Seat } from './joinable-store.js';
import type { Membership } from './membership.js';

/** For a migration or a report. */
const LONG_QUERY_MS = 120_000;
const CAP_QUERY_MS = 5000;
/** How long a backlog is sent before a look at the figures, and before a report or leaving. */
const BRIEF_SEND_MS = 2000;
const LONG_SEND_MS = 30_000;

/** What the user does as a team's member. What needs no database loads no driver. */
export class Member {
  readonly #connections = new Set<TeamConnection>();

  constructor(private readonly seat: Seat) {}

  async join(url: string, member: string): Promise<Result<TeamStanding>> {
    const { file, local } = this.seat;
    const before = file.read();
    if (before._tag === 'Left') return before;
    const enrolled = await this.#use(
      url,
      LONG_QUERY_MS,
      async (team, { url, database }): Promise<Result<Membership>> => {
        const joined = await team.join(member);
        if (joined._tag === 'Left') return joined;
        const replied = await team.exchange({ member, lease: crypto.randomUUID() });
        if (replied._tag === 'Left') return replied;
        const [{ now, team: total, members }, joinedAt] = [replied.right, Date.now()];
        const seen = { reading: { database: now, machine: joinedAt }, team: total, members };
        return right({ version: 1, url, database, member, address: `${database} ${member}`, joinedAt, seen });
      },
    );
    if (enrolled._tag === 'Left') return enrolled;
    const next = enrolled.right;
    if (before.right && before.right.address !== next.address)
      await (await this.seat.link(before.right)).sendAll(LONG_SEND_MS);
    const written = await file.write((old) =>
      old?.address === next.address ? { ...next, joinedAt: old.joinedAt } : next,
    );
    if (written._tag === 'Left') return written;
    this.seat.membership();
    await local.outbox.putBack(next.address);
    return this.standing(next, 'fresh');
  }

  /** What stays unsent stays in the outbox, for the day that the machine joins again. */
  async leave(membership: Membership): Promise<Result<{ readonly unsent: number }>> {
    await (await this.seat.link(membership)).sendAll(LONG_SEND_MS);
    const unsent = await this.seat.local.outbox.unsent(membership.address);
    if (unsent._tag === 'Left') return unsent;
    const removed = await this.seat.file.remove();
    this.seat.membership();
    return removed._tag === 'Left' ? removed : right({ unsent: unsent.right.entries });
  }

  async standing(membership: Membership, freshness: 'fresh' | 'known'): Promise<Result<TeamStanding>> {
    if (freshness === 'fresh') await (await this.seat.link(membership)).sendAll(BRIEF_SEND_MS);
    const unsent = await this.seat.local.outbox.unsent(membership.address);
    if (unsent._tag === 'Left') return unsent;
    const { database, member } = membership;
    const { resetsAt, team, members, problem } = asOf(this.seat.seen(membership), Date.now());
    return right({ database, member, resetsAt, team, members, unsent: unsent.right.entries, problem });
  }

  async setCap(membership: Membership, amount: Nanos | undefined, name?: string): Promise<Result<TeamStanding>> {
    const set = await this.#use(membership.url, CAP_QUERY_MS, (team) => team.setCap(amount, name));
    return set._tag === 'Left' ? set : this.standing(membership, 'fresh');
  }

  /** Each report has a connection to itself, so that no exchange waits behind it. */
  async ledger(membership: Membership): Promise<Result<TeamLedger>> {
    const sent = await (await this.seat.link(membership)).sendAll(LONG_SEND_MS);
    if (sent._tag === 'Left') return sent;
    const { createTeamLedger } = await import('./ledger.js');
    return right(createTeamLedger((work) => this.query(membership, LONG_QUERY_MS, work)));
  }

  async query<A>({ url }: Membership, queryMs: number, work: (database: Knex) => Promise<A>): Promise<Result<A>> {
    const { problemOf } = await import('./database/refusals.js');
    return this.#use(url, queryMs, (_, { knex }) => work(knex).then(right, (error: unknown) => left(problemOf(error))));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections].map((connection) => connection.close()));
  }

  async #use<A>(
    url: string,
    queryMs: number,
    work: (team: TeamDatabase, connection: TeamConnection) => Promise<Result<A>>,
  ): Promise<Result<A>> {
    const { openConnection } = await import('./connection/connection.js');
    const { TeamDatabase } = await import('./database/team-database.js');
    const opened = openConnection(url, { queryMs });
    if (opened._tag === 'Left') return opened;
    const connection = opened.right;
    this.#connections.add(connection);
    try {
      return await work(new TeamDatabase(connection.knex), connection);
    } finally {
      this.#connections.delete(connection);
      await connection.close();
    }
  }
}
