import { right } from 'fp-ts/lib/Either.js';
import type { Knex } from 'knex';
import { fail } from '../../domain/problem.js';
import type { Balances, Result, Store } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { hold, pendingAttempts, post, readBalances, settleOrphans } from './accounts.js';
import { Backlog } from './backlog.js';
import { Connection } from './connection.js';
import { explain, whenFree } from './database.js';
import { decisionOf, decisionsSince, recordDecision } from './decisions.js';
import { groupAttempts, recentAttempts, recordedTaskOf } from './reports.js';

const UNREAD: Balances = () => ({ spent: 0, reserved: 0 });

export function createStore(paths: Pick<Paths, 'state'>): Store & { close(): Promise<void> } {
  const filename = statePath(paths, 'ledger');
  const connection = new Connection(filename);
  const backlog = new Backlog();

  async function use<A>(work: (database: Knex) => Promise<A>): Promise<Result<A>> {
    try {
      const database = await connection.open();
      return right(await whenFree(() => work(database)));
    } catch (error) {
      return fail('unavailable', `The ledger ${filename} cannot be used: ${explain(error)}`);
    }
  }

  // A transaction that has read is refused its write if another process wrote meanwhile, and is then run again.
  const transact = <A>(work: (transaction: Knex) => Promise<A>): Promise<Result<A>> =>
    use((database) => database.transaction(work));

  const report = <A>(read: (database: Knex) => Promise<A>): Promise<Result<A>> =>
    use(async (database) => {
      await database.transaction(settleOrphans);
      return read(database);
    });

  return {
    reserve: (start, accounts, decide) =>
      (accounts.length > 0 ? transact : use)(async (database) => {
        const decision = decide(accounts.length > 0 ? await readBalances(database, accounts) : UNREAD);
        if (decision._tag === 'Left') return decision.left;
        await hold(database, start, decision.right);
        return undefined;
      }),
    settle: (start, accounts, decide) =>
      backlog.run(() =>
        transact(async (transaction) => {
          const balances = accounts.length > 0 ? await readBalances(transaction, accounts) : UNREAD;
          await post(transaction, start, decide(balances));
        }),
      ),
    balances: (accounts) => transact((transaction) => readBalances(transaction, accounts)),
    inFlight: () => report(pendingAttempts),
    recent: (filter, limit) => report((database) => recentAttempts(database, filter, limit)),
    groups: (filter, dimensions) => report((database) => groupAttempts(database, filter, dimensions)),
    decisionOf: (conversation) => use((database) => decisionOf(database, conversation)),
    recordDecision: (decision) => use((database) => recordDecision(database, decision)),
    decisions: (filter) => use((database) => decisionsSince(database, filter)),
    taskOf: (agent) => use((database) => recordedTaskOf(database, agent)),
    async close() {
      await backlog.finish();
      await connection.close();
    },
  };
}
