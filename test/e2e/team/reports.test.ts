import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { GROUPINGS } from '@sonata/domain';
import { FakePorts } from '@sonata/domain/testing';
import fc from 'fast-check';
import { left, right } from 'fp-ts/lib/Either.js';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { openConnection } from '../../../src/adapters/team/connection/connection.js';
import { TeamDatabase } from '../../../src/adapters/team/database/team-database.js';
import { createTeamLedger } from '../../../src/adapters/team/ledger.js';
import { createTeamOutcomes } from '../../../src/adapters/team/outcomes.js';
import { projectName } from '../../../src/adapters/team/project-name.js';
import { sharedAttempt } from '../../../src/adapters/team/shared.js';
import { reportUsage } from '../../../src/app/reports/report-usage.js';
import { costing, open, ORPHANED, startOf } from '../../adapters/store/ledger.js';
import { startPostgres } from '../../support/postgres.js';
import { runs } from '../../support/runs.js';
import { sandbox } from '../../support/use-sandbox.js';

const HOUR = 3_600_000;
let postgres;
beforeAll(async () => (postgres = await startPostgres()));
afterAll(() => postgres.stop());

/** Members who have only the members' grants. */
async function teamOf(box, ...names) {
  const database = await postgres.newDatabase();
  const connect = (url) => {
    const { knex, close } = openConnection(url).right;
    box.defer(close);
    return knex;
  };
  expect(await new TeamDatabase(connect(database.url)).migrate()).toEqual(right(undefined));
  const members = [];
  for (const member of names) {
    const role = `${database.name}_${member}`;
    await postgres.newRole(role);
    await database.sql(`grant usage on schema sonata to ${role}; grant select on all tables in schema sonata to ${role};
      grant execute on all functions in schema sonata to ${role}`);
    const knex = connect(database.urlAs(role));
    const money = new TeamDatabase(knex);
    expect(await money.join(member)).toMatchObject({ _tag: 'Right' });
    const shared = (attempt) => ({ attempt: sharedAttempt(attempt, attempt.project), amount: attempt.cost.priced });
    const exchange = async (fields) =>
      expect(await money.exchange({ member, lease: 'l', ...fields })).toMatchObject({ _tag: 'Right' });
    const ledger = createTeamLedger(async (work) => right(await work(knex)));
    members.push({
      knex,
      team: { ledger: async () => right(ledger), projectName: async (folder) => folder },
      send: (...attempts) => exchange({ rows: attempts.map(shared) }),
      hold: (attempt) => exchange({ holds: [{ ...shared(attempt), held: 99e9, needsRoom: false }] }),
    });
  }
  return { database, members };
}

function portsAt(now, fields) {
  const fakes = new FakePorts();
  fakes.catalog.list('anthropic', undefined, { a: { price: { input: 3.3333, output: 15.0007, longContext: [] } } });
  return { ...fakes, clock: { now: () => now }, ...fields };
}

const name = fc.constantFrom('a', 'b', 'c');
const maybe = (...values) => fc.constantFrom(undefined, ...values);
const amount = fc.nat(1e9);
/** So that costs tie. */
const oftenNone = fc.oneof({ arbitrary: fc.constant(0), weight: 4 }, amount);
const NOW = Math.floor(Date.now() / 24 / HOUR) * 24 * HOUR - 9.5 * HOUR;
const call = fc.record({
  ...{
    model: name,
    gateway: name,
    alias: name,
    role: maybe('a', 'b'),
    tier: maybe('a'),
    effort: maybe('default', 'a'),
  },
  ...{
    session: maybe(...'abB_'),
    task: maybe(...'abcdeFG_'),
    agent: maybe('x', 'y'),
    parentAgent: maybe('x'),
    sessionModel: maybe('a', 'b'),
    project: maybe('/a', '/b'),
  },
  route: fc.constantFrom('manual', 'auto', 'judge', 'stand-in'),
  startedAt: fc.nat(12).map((steps) => NOW - steps * 5 * HOUR - 600_000),
  outcome: fc.constantFrom('answered', 'cut'),
  isEstimated: fc.constant(false),
  mends: fc.nat(2),
  usage: fc.record({ input: amount, cacheRead: amount, cacheWrite: amount, output: amount, reasoning: amount }),
  cost: fc.record({ priced: oftenNone, covered: oftenNone, unpricedTokens: oftenNone }),
});
const query = fc.record({
  since: fc.oneof(
    fc.constantFrom('all', 'today'),
    fc.tuple(fc.nat(12), fc.constantFrom(9, 10, 11, 90)).map(([steps, minutes]) => `${steps * 300 + minutes}m`),
  ),
  directory: fc.constantFrom(undefined, undefined, '/a'),
  session: fc.constantFrom(undefined, undefined, undefined, '', 'a'),
});

test("one member's report is the machine's own, for any period, grouping and filter", async () => {
  const box = sandbox();
  const { database, members } = await teamOf(box, 'ann');
  const [{ team, send }] = members;
  let [run, tasks, unlisted] = [0, 0, 0];
  await fc.assert(
    fc.asyncProperty(
      fc.array(call, { maxLength: 30, size: 'max' }),
      fc.tuple(query, query, query),
      async (calls, queries) => {
        await database.sql(run % 2 ? 'truncate sonata.attempts' : 'delete from sonata.attempts');
        const ports = portsAt(NOW, { team, store: open(box, { state: box.path(`state-${run++}`) }) });
        for (const [place, fields] of calls.entries()) {
          const attempt = startOf({ ...fields, agent: fields.agent ?? fields.task });
          await ports.store.settle(attempt, [], () => ({ end: attempt, charges: {} }));
          if (place % 3 === 0) await send({ ...attempt, ...costing(5, ORPHANED).end, model: 'replaced' });
          await send(attempt, attempt);
        }
        for (const fields of queries)
          for (const by of GROUPINGS) {
            const own = (await reportUsage(ports, { ...fields, by })).right;
            expect((await reportUsage(ports, { ...fields, by, isTeam: true })).right).toEqual({ ...own, isTeam: true });
            tasks += own.total.tasks;
            if (by !== 'task' && by !== 'session') continue;
            const named = own.rows.filter(({ key }) => key !== '(none)');
            const leftOut = by === 'task' ? named.slice(0, -2) : named.slice(2);
            expect((await reportUsage(ports, { ...fields, by, isTeam: true, rowsShown: 2 })).right).toEqual({
              ...own,
              isTeam: true,
              rows: own.rows.filter((row) => !leftOut.includes(row)),
              unlisted: leftOut.length,
            });
            unlisted += leftOut.length;
          }
      },
    ),
    { numRuns: runs(8), endOnFailure: true },
  );
  expect(Math.min(tasks, unlisted)).toBeGreaterThan(0);
}, 60_000);

test("members are told apart, a dead router's hold counts as its estimate, and a made-up session is found", async () => {
  const box = sandbox();
  const { database, members } = await teamOf(box, 'ann', 'bob');
  const [ann, bob] = members;
  const spent = (usd, end) => startOf({ startedAt: Date.now() - HOUR, task: 't', ...costing(usd * 1e9, end).end });
  await ann.send(spent(1), { ...spent(2), session: '/home/ann/notes' });
  await bob.hold(spent(4, ORPHANED));
  await database.sql('select sonata.lapse(later, 0, later) from (select sonata.ms(now()) + 60000 as later) as clock');
  const report = async (fields) =>
    (await reportUsage(portsAt(Date.now(), { team: ann.team }), { since: '7d', by: 'member', isTeam: true, ...fields }))
      .right;
  expect(await report({})).toMatchObject({
    total: { pricedUsd: 7, tasks: 2 },
    rows: [
      { key: 'bob', pricedUsd: 4, estimatedAttempts: 1, tasks: 1 },
      { key: 'ann', pricedUsd: 3, requests: 2, tasks: 1 },
    ],
  });
  for (const rowsShown of [undefined, 2]) {
    const { total, rows } = await report({ by: 'task', rowsShown });
    expect([total.tasks, ...rows.map(({ key, pricedUsd }) => `${key} ${pricedUsd}`).sort()]).toEqual([2, 't 3', 't 4']);
  }
  expect((await report({ session: '/home/ann/notes' })).total.pricedUsd).toBe(2);
});

test('trial results are shared from before joining, and a member withdraws only its own', async () => {
  const box = sandbox();
  const { database, members } = await teamOf(box, 'ann', 'bob');
  const own = ['ann', 'bob'].map((member) => open(box, { state: box.path(member) }).outcomes);
  const shared = (place) =>
    createTeamOutcomes(own[place], async (work) => right(await work(members[place].knex, ['ann', 'bob'][place])));
  const offline = (place) => createTeamOutcomes(own[place], async () => left({ kind: 'busy', message: 'down' }));
  const trial = { repository: 'r', task: 't' };
  const outcome = (id, at, fields = { source: 'trial', trial }) => ({
    ...{ id, at, project: '/home/ann', role: 'code', model: 'm', gateway: 'g', modelId: 'i', hasPassed: true },
    ...{ cost: { priced: 5, covered: 0, unpricedTokens: 0 }, ...fields },
  });
  const ids = async (outcomes) => (await outcomes.list({ repository: 'r' })).right.map(({ id }) => id);
  const stored = async () => (await database.sql('select id from sonata.outcomes order by id')).map(({ id }) => id);

  await own[0].record(outcome('ann', 1));
  await shared(0).record(outcome('check', 1, { source: 'check' }));
  await offline(1).record(outcome('bob', 2));
  expect([await ids(offline(1)), await ids(shared(0))]).toEqual([['bob'], ['ann']]);
  expect((await shared(1).list({ source: 'trial' })).right).toEqual([
    { ...outcome('ann', 1), project: undefined, member: 'ann' },
    outcome('bob', 2),
  ]);
  expect(await stored()).toEqual(['ann', 'bob']);

  await offline(1).forget(trial);
  expect([await ids(shared(1)), await ids(shared(0)), await stored()]).toEqual([[], ['ann'], ['ann']]);
  const asAnn = members[1].knex.raw(`select sonata.share_outcomes('ann', 99, '[]', '["ann"]')`);
  await expect(asAnn).rejects.toThrow(/another role/);
  await expect(members[1].knex('sonata.outcomes').delete()).rejects.toThrow(/permission denied/);
});

test("a project has its repository's name in every clone and worktree, and otherwise its folder's", async () => {
  const box = sandbox();
  const git = (folder, ...args) => {
    mkdirSync(box.path(folder), { recursive: true });
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], {
      cwd: box.path(folder),
      stdio: 'ignore',
    });
  };
  for (const folder of ['one', 'two', 'Bare']) git(folder, 'init');
  git('one', 'remote', 'add', 'backup', '/mnt/other.git');
  git('one', 'remote', 'add', 'origin', 'https://me:token@example.com/acme/App.git');
  git('two', 'remote', 'add', 'hub', 'git@example.com:fork/app');
  git('two', 'commit', '--allow-empty', '-m', 'Start');
  git('two', 'worktree', 'add', '../tree');
  git('one/inner', 'status');
  const folders = ['one', 'one/inner', 'two', 'tree', 'Bare', 'gone'].map((folder) => box.path(folder));
  expect(await Promise.all(folders.map(projectName))).toEqual(['app', 'app', 'app', 'app', 'bare', 'gone']);
});
