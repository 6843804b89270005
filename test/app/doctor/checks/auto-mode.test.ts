import { expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { clientVariables } from '../../../../src/app/client/client-env.js';
import { configOf } from '../../../domain/routing/fake-router.js';
import { layer, machine, PRICE, SETTINGS } from '../machine.js';

const SWITCH = 'CLAUDE_CODE_AUTO_MODE_SERVER';
const tiers = { code: { simple: ['first'], complex: ['first'] }, explore: { simple: ['first'], complex: ['cli'] } };

async function withClaude(claude, wise = {}) {
  const models = { first: { price: PRICE }, wise: { price: PRICE, ...wise }, cli: { harness: 'codex' } };
  const it = await machine(models, { tiers, claude });
  it.layers = [layer('user', SETTINGS, clientVariables({ port: 4100, token: 'fake-token' }, {}), true)];
  return it;
}

test('with no judge it gives the cost, and what holds before and after the classifier ends', async () => {
  const it = await machine();
  it.clock = new FakeClock(Date.UTC(2027, 1, 15, 23));
  expect(await it.says('auto mode')).toMatch(/^note .*146 KB.*From 2027-02-16, .*waits for you.*choose a judge/);
  it.layers.unshift(layer('local', '/local.json', { [SWITCH]: '1' }));
  expect(await it.says('auto mode')).toMatch(/^note .*is not 0.*\/local\.json/);
  it.probes.settings.push({ path: '/a', defaultMode: 'auto' });
  expect(await it.says('auto mode')).toMatch(/^FAIL .*unattended is refused/);
  it.layers.shift();
  await it.clock.advance(3_600_000);
  expect(await it.says('auto mode')).toMatch(/^note .*ended on 2027-02-16.*\nnote .*is 0 in.*sonata sync/);
});

test("the ledger's figure for the past day's checks is given", async () => {
  const it = await machine();
  it.clock = new FakeClock(Date.UTC(2027, 0, 5));
  const usage = { input: 1000, cacheRead: 0, cacheWrite: 0, output: 10 };
  const cost = { priced: 250_000_000, covered: 0, unpricedTokens: 0 };
  const call = { startedAt: it.clock.now(), kind: 'safety', model: 'claude', billing: 'priced', usage, cost };
  await it.store.recordClaudeCalls([call, call, { ...call, kind: 'main' }, { ...call, startedAt: 0 }]);
  expect(await it.says('auto mode')).toContain('In the past day: 2 checks, $0.50.');
});

test('a judge is named, and so is whatever leaves it unused', async () => {
  const it = await withClaude({ judge: 'wise@low' });
  expect([await it.says('auto mode'), await it.says('judge')]).toEqual([expect.stringMatching(/^ok wise@low/), '']);
  it.layers.unshift(layer('local', '/local.json', { [SWITCH]: '0' }));
  expect(await it.says('auto mode')).toMatch(/^note .*leaves the judge wise@low unused -> Remove.*\/local\.json/);
});

test('a judge needs a key and a window for the rules', async () => {
  const gatewayKeys = { base_url: 'https://openrouter.ai/api/v1' };
  const it = await withClaude({ judge: 'wise' }, { context_window: 16_000, gatewayKeys });
  it.credentials.stored.delete('wise');
  expect(await it.says('judge')).toMatch(/^FAIL wise has no key.*\nFAIL wise holds 16000 tokens/);
  it.clientRules.rules = undefined;
  expect(await it.says('judge')).toMatch(/FAIL .*without Claude Code's rules/);
});

test("a judge's model is recognised in a tier under another key, gateway and config", async () => {
  const it = await withClaude({ judge: 'wise' }, { id: 'deepseek/DeepSeek-V4' });
  expect(await it.says('judge')).toBe('');
  it.configFiles.setProject('/work', configOf({ wise: { id: 'deepseek-v4-lite' }, worker: { id: 'deepseek-v4' } }));
  expect(await it.says('judge')).toMatch(/^note wise judges its own calls.* as worker ->/);
});

test.each([
  [{ when_limited: 'code-complex' }, /^ok goes to code-complex/],
  [{ when_limited: 'plan' }, /^FAIL this config has no agent plan/],
  [{ general_purpose: 'explore-complex' }, /^FAIL no model of explore-complex has a gateway/],
  [{ general_purpose: 'code-simple' }, /^ok/],
  [{ explore: 'code' }, /^FAIL code can change files/],
  [{ explore: 'explore-simple' }, /^ok/],
])('%j is checked against the agents', async (claude, finding) => {
  expect(await (await withClaude(claude)).says(Object.keys(claude)[0])).toMatch(finding);
});
