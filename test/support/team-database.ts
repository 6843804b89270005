import { openConnection } from '../../src/adapters/team/connection/connection.js';
import { TeamDatabase } from '../../src/adapters/team/database/team-database.js';
import { rightOf } from './right-of.js';

export const row = (id, amount, more = {}) => ({
  amount,
  attempt: {
    ...{ id, requestId: id, startedAt: Date.now(), alias: 'code', route: 'manual', passedOver: [] },
    ...{ model: 'small', gateway: 'acme', modelId: 'small-1', outcome: 'answered', isEstimated: false },
    usage: { input: 10, cacheRead: 0, cacheWrite: 0, output: 5, reasoning: 0 },
    cost: { priced: amount, covered: 0, unpricedTokens: 0 },
    ...more,
  },
});

export const hold = (id, held, { estimate = 1, needsRoom = true, ...more } = {}) => ({
  ...row(id, estimate, { outcome: 'orphaned', isEstimated: true, ...more }),
  held,
  needsRoom,
});

const opened = [];

/** One process of a member, on a connection of its own. */
export function connect(url, member) {
  const connection = rightOf(openConnection(url, { queryMs: 20_000 }));
  const lease = `lease-${opened.push(connection)}`;
  const database = new TeamDatabase(connection.knex);
  const attempt = (parts = {}) => database.exchange({ member, lease, ...parts });
  return { database, knex: connection.knex, attempt, send: async (parts) => rightOf(await attempt(parts)) };
}

export async function joined(url, member) {
  const process = connect(url, member);
  rightOf(await process.database.join(member));
  return process;
}

export const closeConnections = () => Promise.all(opened.splice(0).map((connection) => connection.close()));
