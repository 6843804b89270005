// `usage --team` as a member runs it, beside a running router.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { DAY_MS } from '../../../src/domain/money/amounts.js';
import { eventually } from '../../support/eventually.js';
import { startPgbouncer } from '../../support/postgres.js';
import { chat } from '../../support/replies.js';
import { routed } from '../../support/routed.js';
import { ROOT } from '../../support/sandbox.js';
import { closeConnections, joined, row } from '../../support/team-database.js';
import { sandbox } from '../../support/use-sandbox.js';
import { usePostgres } from './machines.js';

const postgres = usePostgres();

/** Ana's machine, behind a pooler, and a way to send Bob's rows. */
async function team() {
  const [box, database] = [sandbox(), await postgres.newDatabase()];
  const pooler = await startPgbouncer(postgres, { poolSize: 2 });
  box.defer(() => Promise.all([pooler.stop(), closeConnections()]));
  await box.sonata(['team', 'join', '--as', 'ana'], { input: pooler.through(database.url) });
  return { box, database, bob: await joined(database.url, 'bob') };
}

/** Caps the team, and gives what makes a call of $1. */
async function cappedAt(box, usd) {
  await box.sonata(['team', 'cap', '--daily-usd', String(usd)]);
  const { ask, paid } = await routed(box, { paid: { model: 'price = { input = 0, output = 1000 }' } });
  paid.script(chat.says('Done.', { completion_tokens: 1000 }));
  return async () => (await ask({ model: 'paid' })).status;
}

test("a CSV through pgbouncer has every row once, and another member's text stays text", async () => {
  const { box, bob } = await team();
  const rows = Array.from({ length: 1001 }, (_, n) => row(`r${n}`, 1e9, { session: `s${n}`, project: '=1+1,"x"' }));
  await bob.send({ rows });
  const csv = async (by) => (await box.sonata(['usage', '--team', '--csv', '--by', by])).trim().split('\n');

  const [heading, ...lines] = await csv('session');
  expect(heading).toMatch(/^session,requests,failedAttempts,estimatedAttempts,pricedUsd,/);
  expect(lines.map((line) => line.split(',', 5).join()).sort()).toEqual(rows.map((_, n) => `s${n},1,0,0,1`).sort());
  expect((await csv('project'))[1]).toMatch(/^"'=1\+1,""x""",1001,0,0,1001,/);
}, 30_000);

test('a table has the latest tasks or the dearest sessions and says how many there are, and JSON has all', async () => {
  const { box, bob } = await team();
  const start = Date.now() - DAY_MS;
  const rows = Array.from({ length: 150 }, (_, n) =>
    row(`r${n}`, n * 1e9, { startedAt: start + n, session: `id${n}`, task: `id${n}` }),
  );
  await bob.send({ rows });
  const ids = rows.slice(50).map((_, n) => `id${n + 50}`);
  for (const [by, shown] of Object.entries({ task: ids, session: ids.toReversed() })) {
    const table = await box.sonata(['usage', '--team', '--by', by]);
    expect(table.match(/\bid\d+/g)).toEqual(shown);
    expect(table).toMatch(/^total +150 .*\$11,?175\.00\n+100 of 150 rows are shown/m);
    expect((await box.json(['usage', '--team', '--by', by])).rows).toHaveLength(150);
  }
}, 60_000);

test('capped calls go on while a report is under way, and it stays of one moment', async () => {
  const { box, database, bob } = await team();
  await bob.send({ rows: [row('earlier', 1e9, { task: 't' })] });
  const call = await cappedAt(box, 3);
  // A report reads the tasks last. Calls write there too, so a lock on the table would not do.
  await database.sql(`alter table sonata.tasks rename to real_tasks;
    create view sonata.tasks as select * from sonata.real_tasks
      where current_setting('transaction_read_only') = 'off' or pg_advisory_xact_lock_shared(1)::text = ''`);
  const gate = await bob.knex.transaction();
  await gate.raw('select pg_advisory_xact_lock(1)');
  const report = box.json(['usage', '--team']);
  await eventually(async () => (await database.sql('select from pg_locks where objid = 1 and not granted')).length);

  expect([await call(), await call(), await call()]).toEqual([200, 200, 402]);
  await gate.commit();
  expect((await report).total).toMatchObject({ pricedUsd: 1, tasks: 1 });
  expect((await box.json(['usage', '--team'])).total.pricedUsd).toBe(3);
}, 30_000);

test("the guide's deletion of old calls leaves later reports and today's cap as they were", async () => {
  const { box, database, bob } = await team();
  const ago = (days, task) => row(`${days}`, 1e9, { startedAt: Date.now() - days * DAY_MS, session: task, task });
  await bob.send({ rows: [ago(200, 'old'), ago(91, 'long'), ago(89, 'long'), ago(0, 'new')] });
  const call = await cappedAt(box, 2);
  const reports = (since) =>
    Promise.all(
      ['day', 'session', 'task'].map(async (by) => {
        const { total, rows } = await box.json(['usage', '--team', '--by', by, '--since', since]);
        return { total, rows };
      }),
    );
  const before = await reports('90d');
  expect(before[0].total).toMatchObject({ pricedUsd: 2, tasks: 2 });

  await database.sql(/^DELETE FROM .*;$/m.exec(readFileSync(join(ROOT, 'docs', 'team.md'), 'utf8'))[0]);

  expect(await reports('all')).toEqual(before);
  expect([await call(), await call()]).toEqual([200, 402]);
}, 30_000);
