import { left, right } from 'fp-ts/lib/Either.js';
import type { Knex } from 'knex';
import type { Outcomes, Result } from '../../ports/index.js';
import type { OwnOutcomes } from '../store/outcomes.js';
import { openConnection, type TeamConnection } from './connection/connection.js';
import { problemOf } from './database/refusals.js';
import { TeamDatabase } from './database/team-database.js';
import type { Membership } from './membership.js';
import { createTeamOutcomes, sendOutcomes } from './outcomes.js';

const OUTCOMES_MS = 1500;

/** Work other than exchanges. Each has a connection to itself, so that no call waits behind it. */
export class SideQueries {
  readonly #connections = new Set<TeamConnection>();

  async use<A>(
    url: string,
    queryMs: number,
    work: (team: TeamDatabase, connection: TeamConnection) => Promise<Result<A>>,
  ): Promise<Result<A>> {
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

  query<A>({ url }: Membership, queryMs: number, work: (database: Knex) => Promise<A>): Promise<Result<A>> {
    return this.use(url, queryMs, (_, { knex }) => work(knex).then(right, (error: unknown) => left(problemOf(error))));
  }

  /** Those that cannot be sent now go with the next trial. */
  async sendOutcomes(membership: Membership, own: OwnOutcomes): Promise<void> {
    await this.query(membership, OUTCOMES_MS, (database) => sendOutcomes(own, database, membership.member));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections].map((connection) => connection.close()));
  }
}

/** The machine's own outcomes, with the trials of its team. */
export const outcomesInTeam = (own: OwnOutcomes, membership: Membership): Outcomes =>
  createTeamOutcomes(own, (work) =>
    new SideQueries().query(membership, OUTCOMES_MS, (database) => work(database, membership.member)),
  );
