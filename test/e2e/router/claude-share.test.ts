import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { eventually } from '../../support/eventually.js';
import { anthropic, chat } from '../../support/replies.js';
import { asAgent, routed } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';

const MAIN = { model: 'claude-main', stream: true, tools: [{ name: 'Agent', input_schema: {} }] };
const SESSION = { 'x-claude-code-session-id': 'session-1' };

async function start() {
  const box = sandbox();
  const models = [{ id: 'claude-main', name: 'Main', price: { input: 1000, output: 5000, longContext: [] } }];
  const catalog = { version: 1, fetchedAt: Date.now(), providers: [{ id: 'anthropic', name: 'Anthropic', models }] };
  box.write(`${box.state}/cache/models.json`, JSON.stringify(catalog));
  const setup = await routed(
    box,
    { first: { model: 'price = { input = 100, output = 100 }' } },
    '[budget]\ndaily_usd = 0.1',
  );
  const turn = async (fields = {}, headers = {}) =>
    (await setup.post({ ...MAIN, ...fields }, { ...SESSION, ...headers })).text();
  const usage = (requests, ...args) =>
    eventually(async () => {
      const report = await box.json(['usage', ...args]);
      return report.claude?.total.requests === requests && report;
    });
  return { ...setup, turn, usage };
}

test("Claude's calls are shown beside the tiers', outside the total and the cap, with the saving", async () => {
  const { box, first, turn, ask, usage } = await start();
  first.script(chat.says('Fixed.'));
  await turn();
  await turn({}, asAgent('explorer'));
  await turn({ tools: [] });
  await turn({}, { 'x-sonata-token': 'wrong' });
  expect((await ask({}, asAgent('a'))).text).toBe('Fixed.');

  const { total, claude, saving } = await usage(4);
  expect(total).toMatchObject({ requests: 1, pricedUsd: 0.011 });
  expect(claude.total).toMatchObject({ pricedUsd: 0.6, coveredUsd: 0, inputTokens: 400, outputTokens: 40 });
  expect(claude.byKind).toMatchObject({ main: { requests: 2 }, subagent: { requests: 1 }, side: { requests: 1 } });
  expect(saving).toMatchObject({ onClaude: { pricedUsd: 0.15 }, costs: { handovers: { pricedUsd: 0.044 } } });
  expect(saving.pricedUsd).toBe(0.095);
  await usage(3, '--project');
  const stdout = await box.sonata(['usage']);
  expect(stdout).toMatch(/Claude, main thread +2 +200 +0% +20 +\$0\.30\n/);
  expect(stdout).toMatch(/Saved +\$0\.095\n/);
});

test('a compressed reply arrives as it was sent while the ledger is locked, and is counted once it is free', async () => {
  const { box, claude, url, usage } = await start();
  await box.json(['usage']);
  const ledger = new Database(`${box.state}/ledger.db`);
  box.defer(() => ledger.close());
  ledger.exec('begin immediate');
  const sent = gzipSync(JSON.stringify({ content: [], usage: { input_tokens: 7, output_tokens: 3 } }));
  claude.script((response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(sent), anthropic.says(''));
  const request = http.request(`${url}/v1/messages`, { method: 'POST', headers: { 'accept-encoding': 'gzip' } });
  const [reply] = await once(request.end(JSON.stringify(MAIN)), 'response');
  expect(await buffer(reply)).toEqual(sent);
  expect(claude.requests[0].headers['accept-encoding']).toBe('gzip');
  expect((await box.json(['usage'])).claude).toBeUndefined();
  ledger.exec('rollback');
  expect((await usage(1)).claude.total).toMatchObject({ inputTokens: 7, outputTokens: 3 });
});
