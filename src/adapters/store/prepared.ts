import type { Knex } from 'knex';

type Value = string | number | null;
type Values = Readonly<Record<string, Value>> | readonly Value[];

/** What runs a compiled query in knex, in any dialect. Its types leave these out. */
interface Client extends Pick<Knex.Client, 'acquireConnection' | 'releaseConnection'> {
  query(connection: unknown, query: Knex.Sql): Promise<unknown>;
  processResponse(answered: unknown): unknown;
}

/**
 * For the queries of every call, which knex takes longer to build than the database to run. `build` runs once for each
 * shape of `values`, and gets each value's name in its place, so it must bind them all unread and bind nothing else.
 */
export function prepared<Given extends Values, Answer = unknown>(
  build: (database: Knex, values: Given) => Pick<Knex.QueryBuilder, 'toSQL'>,
): (database: Knex, values: Given) => Promise<Answer> {
  const queries = new Map<string, Knex.Sql>();
  return async (database, values) => {
    const names = Object.keys(values);
    const shape = names.join();
    let query = queries.get(shape);
    if (!query) {
      const standIns: Values = Array.isArray(values) ? names : Object.fromEntries(names.map((name) => [name, name]));
      queries.set(shape, (query = build(database, standIns as Given).toSQL()));
    }
    const bindings = query.bindings.map((name) => (values as Record<string, Value>)[name as string] as Value);
    const client = database.client as Client;
    const connection: unknown = await client.acquireConnection();
    try {
      return client.processResponse(await client.query(connection, { ...query, bindings })) as Answer;
    } finally {
      await client.releaseConnection(connection);
    }
  };
}
