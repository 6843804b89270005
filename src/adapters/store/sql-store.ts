import type { Knex } from 'knex';
import type { Clock, Result, Store } from '../../ports/index.js';
import { systemClock } from '../system/clock.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { pendingAttempts, readBalances } from './accounts.js';
import { claudeGroups, recordClaudeCalls } from './claude-calls.js';
import { Connection } from './connection.js';
import { decisionOf, decisionsSince, recordDecision } from './decisions.js';
import { fold } from './fold.js';
import { createOutbox, sharing, type Outbox, type RecipientAt } from './outbox.js';
import { createOutcomes, type OwnOutcomes } from './outcomes.js';
import { groupAttempts, latestSession, recentAttempts, recordedTaskOf, wholeTasks } from './reports.js';
import { Reservations } from './reservations.js';
import { quickestParts } from './summaries.js';

export interface SqlStore extends Required<Omit<Store, 'teamCaps' | 'followTeam'>> {
  /** On the same connection. */
  readonly outcomes: OwnOutcomes;
  readonly outbox: Outbox;
  close(): Promise<void>;
}

export function createStore(
  paths: Pick<Paths, 'state'>,
  clock: Clock = systemClock,
  recipientAt: RecipientAt = () => undefined,
): SqlStore {
  const connection = new Connection(statePath(paths, 'ledger'));
  const share = sharing(recipientAt, () => clock.now());
  const reservations = new Reservations(connection, clock, share);

  async function report<A>(read: (database: Knex) => Promise<A>): Promise<Result<A>> {
    await reservations.catchUp();
    return connection.read(read);
  }

  return {
    outcomes: createOutcomes(connection),
    outbox: createOutbox(connection),
    reserve: reservations.reserve,
    settle: reservations.settle,
    balances: (accounts) => report((database) => readBalances(database, accounts)),
    inFlight: () => report(pendingAttempts),
    recent: (filter, limit) => report((database) => recentAttempts(database, filter, limit)),
    async groups(filter, dimensions) {
      const parts = await quickestParts(connection, filter, clock.now());
      return report((database) => groupAttempts(database, filter, dimensions, parts));
    },
    async wholeTasks(filter) {
      const parts = await quickestParts(connection, filter, clock.now());
      return report((database) => wholeTasks(database, filter, parts));
    },
    latestSession: (filter) => report((database) => latestSession(database, filter)),
    fold: (before) => fold(connection, before),
    decisionOf: (conversation) => connection.read((database) => decisionOf(database, conversation)),
    recordDecision: (decision) => connection.write((transaction) => recordDecision(transaction, decision), 'brief'),
    decisions: (filter) => connection.read((database) => decisionsSince(database, filter)),
    taskOf: (agent) => connection.read((database) => recordedTaskOf(database, agent)),
    recordClaudeCalls: (calls) => connection.write((transaction) => recordClaudeCalls(transaction, calls), 'brief'),
    claudeGroups: (filter) => connection.read((database) => claudeGroups(database, filter)),
    async close() {
      await reservations.close();
      await connection.close();
    },
  };
}
