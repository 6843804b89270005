// Caps against real files, a real router and the CLI.
import { mkdirSync, rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { anthropic, chat } from '../../support/replies.js';
import { asAgent, modelTables, routed, serve } from '../../support/routed.js';
import { BIN } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';

const PRICE = 'price = { input = 0, output = 1000 }';

/** An agent in a subfolder has spent $1 of its project's $2, and is running a command. */
async function atWork() {
  const world = await routed(sandbox(), { first: { model: PRICE } });
  const { box, first } = world;
  const config = (usd) => `${modelTables('first', first.url, { model: PRICE })}\n[budget]\ndaily_usd = ${usd}\n`;
  box.write('project/sonata.toml', config(2));
  mkdirSync(box.path('project/sub'));
  first.script(chat.calls('Bash', { command: 'make' }, { completion_tokens: 1000 }));
  const headers = { ...asAgent('a'), 'x-sonata-project': encodeURIComponent(box.path('project/sub')) };
  const turn = () => world.ask({ model: 'first' }, headers);
  await turn();
  return { ...world, config, turn };
}

test.each([
  ['raised', ({ box, config }) => box.write('project/sonata.toml', config(2000))],
  ['deleted with its config', ({ box }) => rmSync(box.path('project/sonata.toml'))],
  ['shadowed by a nearer config', ({ box, config }) => box.write('project/sub/sonata.toml', config(2))],
])('a cap that is %s holds across a restart, until it is confirmed', async (_, edit) => {
  const world = await atWork();
  const { box, router, turn } = world;
  await router.crash();
  edit(world);
  await serve(box);
  expect((await turn()).status).toBe(200);
  expect(await turn()).toMatchObject({ status: 402, error: expect.stringContaining('sonata budget confirm') });
  for (const command of ['status', 'doctor'])
    expect((await box.exec(process.execPath, [BIN, command], { cwd: box.path('project/sub') })).stdout).toMatch(
      /While agents were at work, daily_usd[^]*sonata budget confirm/,
    );
  expect(await box.sonata(['budget', 'confirm'])).toMatch(/^Confirmed:\n {2}daily_usd = \$2\.00 in .*sonata\.toml/);
  expect((await turn()).status).toBe(200);
});

test("a machine config that an agent's last command deletes keeps its cap", async () => {
  const { box, first, ask } = await routed(sandbox(), { first: { model: PRICE } }, '[budget]\ndaily_usd = 1');
  box.write('project/sonata.toml', modelTables('first', first.url, { model: PRICE }));
  first.script(chat.calls('Bash', { command: 'rm' }, { completion_tokens: 1000 }));
  await ask({ model: 'first' }, asAgent('a'));
  rmSync(box.machineConfig);
  expect((await ask({ model: 'first' }, asAgent('a'))).status).toBe(402);
  await eventually(async () => (await ask({ model: 'first' }, asAgent('b'))).error.includes('budget confirm'));
});

test('deleting the record confirms nothing', async () => {
  const { box, config, turn } = await atWork();
  await turn();
  rmSync(`${box.state}/caps.json`);
  box.write('project/sonata.toml', config(2000));
  expect((await turn()).status).toBe(402);
});

test.each([
  ['an API key', { 'x-api-key': 'key' }, [1, 0], 402],
  ["a gateway's token", { 'x-api-key': '', authorization: 'Bearer token' }, [1, 0], 402],
  ['a login', { 'x-api-key': '', authorization: 'Bearer token', 'anthropic-beta': 'a,oauth-2025-04-20' }, [0, 1], 200],
])('session work on %s is recorded as it is billed', async (_, headers, recorded, next) => {
  const own = '[native.gateways.own]\nauth = "session"\n[models.own]\ngateway = "own"\nid = "claude-sonnet-4-5"';
  const price = 'price = { input = 0, output = 100000 }';
  const { box, claude, ask } = await routed(sandbox(), { first: {} }, `${own}\n${price}\n[budget]\ndaily_usd = 1`);
  claude.script(anthropic.says('ok'));
  await ask({ model: 'own' }, headers);
  const { total } = JSON.parse(await box.sonata(['usage', '--json']));
  expect([total.pricedUsd, total.coveredUsd]).toEqual(recorded);
  expect((await ask({ model: 'own' }, headers)).status).toBe(next);
});
