// Machines of one team, each a sandbox of its own, around a real PostgreSQL.
import { afterAll, beforeAll } from '@jest/globals';
import '../../../src/adapters/system/write-file.js';
import '../../../src/adapters/team/exchange-loop.js';
import { createJoinableStore } from '../../../src/adapters/team/joinable-store.js';
import '../../../src/adapters/team/member.js';
import '../../../src/adapters/team/side-queries.js';
import { createTeam } from '../../../src/adapters/team/team.js';
import { startPostgres } from '../../support/postgres.js';

// Loaded ahead, since jest cannot link a module that is imported dynamically from several places at once.

export function usePostgres() {
  const server = {};
  beforeAll(async () => Object.assign(server, await startPostgres()));
  afterAll(() => server.stop());
  return server;
}

/** The adapters that one process of the machine would have. */
export function processOn(box) {
  const store = createJoinableStore(box);
  const team = createTeam(box, async () => store.currentTeam);
  box.defer(() => Promise.all([team.close(), store.close()]));
  return { box, store, team };
}

export const rowsIn = (database) =>
  database.sql('select member, outcome, amount::float8, started_at::float8 from sonata.attempts order by started_at');

export const holdsIn = async (database) => (await database.sql('select id from sonata.holds')).length;
