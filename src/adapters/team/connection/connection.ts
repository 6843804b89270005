import { homedir } from 'node:os';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import knex, { type Knex } from 'knex';
import type { Result } from '../../../ports/problem.js';
import { connect } from './connect.js';
import { PoolOfOne } from './pool.js';
import { nameOf } from './target.js';
import { readUrl } from './url.js';

export { explain } from './explain.js';

export interface TeamConnection {
  /** Has one connection, which it opens on first use, and again after a failure. No query is tried twice. */
  readonly knex: Knex;
  /** Its host, port and name, with no credential. */
  readonly database: string;
  /** The URL to store: cleaned, and with paths that work from any folder. */
  readonly url: string;
  close(): Promise<void>;
}

/** Checks the URL and loads pg, but does not connect yet. `home` is where libpq's default TLS files are. */
export function openConnection(pasted: string, { queryMs = 5000, home = homedir() } = {}): Result<TeamConnection> {
  const read = readUrl(pasted);
  if (isLeft(read)) return read;
  const { target, url } = read.right;
  const database = nameOf(target);
  const pool = new PoolOfOne((closed) => connect(target, home, closed), database, queryMs);
  const silent = (): void => undefined;
  return right({
    knex: knex({
      client: 'pg',
      // Given none, knex spends a round trip on asking. It only matters for servers before 9.2.
      version: '15',
      // The type also lists the counters of pg's pool, which knex never reads.
      connectionPool: pool as PoolOfOne & Knex.PgPoolLike,
      compileSqlOnError: false,
      log: { warn: silent, error: silent, deprecate: silent, debug: silent },
    }),
    database,
    url,
    close: () => pool.end(),
  });
}
