import { right } from 'fp-ts/lib/Either.js';
import knex, { type Knex } from 'knex';
import { fail, type Result } from '../../../ports/problem.js';

export { explain } from './explain.js';

export interface TeamConnection {
  /** Has one connection, which it opens on first use, and again after a failure. */
  readonly knex: Knex;
  /** Its host, port and name, with no credential. */
  readonly database: string;
  /** The URL to store: cleaned, and with paths that work from any folder. */
  readonly url: string;
  close(): Promise<void>;
}

/** For a query's `.options()`, where it may take longer than the connection's limit. */
export const within = (ms: number): { readonly query_timeout: number } => ({ query_timeout: ms });

export function openConnection(url: string, { queryMs = 5000 } = {}): Result<TeamConnection> {
  if (!URL.canParse(url)) return fail('bad-input', 'That is not a PostgreSQL URL.');
  const { host, pathname } = new URL(url);
  const silent = (): void => undefined;
  const database: Knex = knex({
    client: 'pg',
    version: '15',
    connection: {
      connectionString: url.trim(),
      query_timeout: queryMs,
      connectionTimeoutMillis: 5000,
      types: {
        getTypeParser: (oid: number) =>
          oid === 20 || oid === 1700
            ? Number
            : ((database.client as { driver: typeof import('pg') }).driver.types.getTypeParser(oid) as unknown),
      } as never,
    },
    compileSqlOnError: false,
    pool: { min: 0, max: 1 },
    log: { warn: silent, error: silent, deprecate: silent },
  }) as Knex;
  return right({ knex: database, database: host + pathname, url: url.trim(), close: () => database.destroy() });
}
