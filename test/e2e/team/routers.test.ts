import { beforeEach, expect, test } from '@jest/globals';
import { DAY_MS } from '../../../src/domain/money/amounts.js';
import { eventually } from '../../support/eventually.js';
import { PASSWORD, startPgbouncer, startRelay } from '../../support/postgres.js';
import { chat } from '../../support/replies.js';
import { routed, serve } from '../../support/routed.js';
import { hang, pause, streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';
import { holdsIn, rowsIn, usePostgres } from './machines.js';

const postgres = usePostgres();
/** A call holds $1, and 10 tokens cost a cent. */
const MODELS = {
  paid: { model: 'price = { input = 0, output = 1000 }' },
  free: { model: 'price = { input = 0, output = 0 }' },
};
const [PAID, FREE, CLAUDE] = [{ model: 'paid' }, { model: 'free' }, { model: 'claude-sonnet-4-5' }];
const costs = (usd, ...steps) =>
  streams(chat.text('ok'), ...steps, chat.finish('stop', { completion_tokens: usd * 1000 }));

let database;
beforeEach(async () => {
  // A test that failed may have left it killed.
  await postgres.sql('select').catch(postgres.restart);
  database = await postgres.newDatabase();
});

const join = (box, name, url = database.url) => box.sonata(['team', 'join', '--as', name], { input: url });
const cap = ({ box }, usd, ...flags) => box.sonata(['team', 'cap', '--daily-usd', String(usd), ...flags]);
const usdIn = async () => (await rowsIn(database)).map(({ amount }) => amount / 1e9);
const rowsReach = (count) => eventually(async () => (await rowsIn(database)).length >= count);

/** A machine with a running router. `preload` is a module that each of its processes runs first. */
async function machine(name, { url = database.url, capUsd = undefined, preload = undefined } = {}) {
  const box = sandbox();
  if (preload) {
    box.write('preload.cjs', preload);
    box.env.NODE_OPTIONS = `--require ${box.path('preload.cjs')}`;
  }
  if (name) await join(box, name, url);
  if (capUsd) await cap({ box }, capUsd);
  const running = await routed(box, MODELS);
  for (const gateway of [running.paid, running.free]) gateway.script(costs(0.25));
  return running;
}

test.each(['directly', 'through pgbouncer'])('routers that race for the last dollar %s stop together', async (how) => {
  const pooler = how === 'directly' ? undefined : await startPgbouncer(postgres, { poolSize: 2 });
  sandbox().defer(() => pooler?.stop());
  const url = pooler?.through(database.url);
  const machines = [
    await machine('ana', { url, capUsd: 3 }),
    await machine('bo', { url }),
    await machine('cy', { url }),
  ];
  for (const { paid } of machines) paid.script(costs(1, pause(100)));

  const replies = await Promise.all(machines.flatMap(({ ask }) => Array.from({ length: 5 }, () => ask(PAID))));

  const refused = replies.filter(({ status }) => status !== 200);
  expect(refused).toHaveLength(12);
  for (const { error } of refused) expect(error).toMatch(/team's daily cap of \$3\.00 is reached/);
  expect(machines.flatMap(({ paid }) => paid.requests)).toHaveLength(3);
  expect([await usdIn(), await holdsIn(database)]).toEqual([[1, 1, 1], 0]);
});

test('a database that is killed in mid-call stops only metered work, and gets the row later', async () => {
  const { ask, post, paid, router } = await machine('ana', { capUsd: 10 });
  paid.script(costs(0.5, postgres.kill), costs(0.25));
  expect((await ask(PAID)).status).toBe(200);

  const stopped = await ask(PAID);
  expect([stopped.status, (await ask(FREE)).status, (await post(CLAUDE)).status]).toEqual([529, 200, 200]);
  expect(stopped.error).toMatch(/team's database/);
  expect(stopped.error + router.log()).not.toContain(PASSWORD);

  await postgres.restart();
  await eventually(async () => (await ask(PAID)).status === 200);
  await rowsReach(3);
  expect([await usdIn(), await holdsIn(database)]).toEqual([[0.5, 0, 0.25], 0]);
});

test('without a cap, work goes on with no database, and its rows outlive a crash', async () => {
  const { box, ask, router } = await machine('ana');
  await postgres.kill();
  for (let n = 0; n < 3; n++) expect((await ask(PAID)).status).toBe(200);
  await router.crash();
  await postgres.restart();
  await serve(box);
  await rowsReach(3);
  expect(await box.json(['team', 'status'])).toMatchObject({ unsent: 0 });
  expect(await usdIn()).toEqual([0.25, 0.25, 0.25]);
});

test('what a killed router held goes back to the team, less an estimate that counts once', async () => {
  const [ana, bo] = [await machine('ana', { capUsd: 1 }), await machine('bo')];
  ana.paid.script(streams(hang));
  ana.ask(PAID).catch(() => undefined);
  await eventually(() => ana.paid.requests.length);
  await ana.router.crash();

  expect((await bo.ask(PAID)).status).toBe(200);
  await ana.box.sonata(['usage']);
  expect(await ana.box.json(['team', 'status'])).toMatchObject({ unsent: 0 });
  expect(await rowsIn(database)).toMatchObject([
    { member: 'ana', outcome: 'orphaned', amount: 0.5e9 },
    { member: 'bo', outcome: 'answered' },
  ]);
});

test.each([-3, 3])("a member whose clock is %i days off spends the team's day", async (days) => {
  const preload = `const { now } = Date; Date.now = () => now() + ${days * DAY_MS};`;
  const began = Date.now();
  const [ana, bo] = [await machine('ana', { preload }), await machine('bo')];
  await postgres.kill();
  await ana.ask(PAID);
  await postgres.restart();
  await rowsReach(1);
  await cap(ana, 0.5);
  await eventually(async () => (await ana.ask(PAID)).status === 200);
  await rowsReach(2);

  for (const { started_at } of await rowsIn(database))
    expect(started_at >= began && started_at <= Date.now()).toBe(true);
  for (const { ask } of [ana, bo]) await eventually(async () => (await ask(PAID)).error?.includes('is reached'));
});

test('a running router follows a join, a cap and a leave', async () => {
  const [admin, ana] = [sandbox(), await machine()];
  await join(admin, 'admin');
  await ana.ask(PAID);
  await join(ana.box, 'ana');
  await ana.ask(PAID);
  await cap({ box: admin }, 0.25, '--member', 'ana');
  await eventually(() => ana.box.read(`${ana.box.state}/team.json`).includes('"cap"'));
  expect((await ana.ask(PAID)).error).toMatch(/cap of \$0\.25 for ana is reached/);

  await ana.box.sonata(['team', 'leave']);
  expect((await ana.ask(PAID)).status).toBe(200);
  const others = 'select from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()';
  await eventually(async () => (await database.sql(others)).length === 0);
  expect(await usdIn()).toEqual([0.25]);
});

test('a router learns at its start of a cap that was set while it was stopped', async () => {
  const [admin, ana] = [sandbox(), await machine('ana')];
  await ana.ask(PAID);
  await rowsReach(1);
  await ana.router.crash();
  await join(admin, 'admin');
  await cap({ box: admin }, 0.25);
  await serve(ana.box);
  expect((await ana.ask(PAID)).error).toMatch(/is reached/);
});

test("commands that read only the machine's ledger do not connect", async () => {
  const [box, relay] = [sandbox(), await startRelay(postgres.port)];
  box.defer(relay.stop);
  await join(box, 'ana', relay.through(database.url));
  relay.connections = 0;
  await box.sonata(['usage']);
  await box.run(['statusline'], { input: '{}' });
  expect(relay.connections).toBe(0);
});

test('pg is loaded only on a machine that has joined', async () => {
  const preload = `process.on('exit', () => Object.keys(require.cache).some((path) => path.includes('/node_modules/pg/'))
    && require('fs').writeFileSync(process.env.HOME + '/loaded', ''));`;
  const { box, ask, router } = await machine(undefined, { preload });
  await ask(PAID);
  for (const args of [['usage'], ['status'], ['team', 'status']]) await box.run(args);
  router.child.kill();
  await router.closed;
  expect(box.exists('loaded')).toBe(false);
  await join(box, 'ana');
  expect(box.exists('loaded')).toBe(true);
});
