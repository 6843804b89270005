import { expect, test } from '@jest/globals';
import { fails, says } from '@sonata/domain/testing';
import { LIVE_LIMIT_MS } from '../../../../src/app/doctor/checks/live.js';
import { configOf } from '../../../domain/routing/fake-router.js';
import { machine, PRICE } from '../machine.js';

const CALL = { type: 'tool_use', id: 'call-1', name: 'read_note', input: { name: 'test' } };
const calls = (...before) => [...before, CALL, says('', { stopReason: 'tool_use' })[1]];

test('a model is tried at its lowest pinned level, and its latency and cost are reported and recorded', async () => {
  const it = await machine(undefined, { tiers: { code: { simple: ['first@low'], complex: ['first@max'] } } });
  const thought = ['Let me ', 'look.'].map((text) => ({ type: 'thinking', text }));
  it.gateways.script('first', calls(1500, ...thought, { type: 'signature', signature: 's' }), says('Marmalade.'));
  const [said] = await Promise.all([it.says('live first@low', true), it.clock.advance(1500)]);
  expect(said).toBe('ok called the tool and used its result (1.5 s, $0.0002)');
  expect(it.store.attempts.map(({ effort }) => effort)).toEqual(['low', 'low']);
  expect(it.gateways.calls[1].request.messages[1].content).toEqual([
    { type: 'thinking', thinking: 'Let me look.', signature: 's' },
    CALL,
  ]);
});

test.each([
  [[says('No.')], /^FAIL it answered without calling the tool/],
  [[calls(), says('No idea.')], /^FAIL its answer did not use the tool's result/],
  [[fails('bad-key', { message: 'revoked', status: 401 })], /^FAIL key refused, HTTP 401: revoked.*auth add first/],
  [[calls(), fails('bad-request', { message: 'no signature' })], /^FAIL on the second turn, no signature/],
])('a model that cannot work as an agent fails, with the cause (%#)', async (script, said) => {
  const it = await machine();
  it.gateways.script('first', ...script);
  expect(await it.says('live', true)).toMatch(said);
});

test('four models are tried at a time, each within the time limit', async () => {
  const it = await machine(Object.fromEntries([...'abcde'].map((name) => [name, {}])));
  for (const name of 'abcd') it.gateways.script(name, [10 * LIVE_LIMIT_MS]);
  it.gateways.script('e', calls(), says('marmalade'));
  const said = it.says('live', true);
  await it.clock.advance(LIVE_LIMIT_MS - 1);
  expect(it.gateways.calls).toHaveLength(4);
  await it.clock.advance(1);
  expect(await said).toMatch(/^(FAIL no answer in 90 s.*\n){4}ok .*220 tokens unpriced/);
});

test('a cap stops the trial, and is then reported as reached', async () => {
  const it = await machine({ first: { price: PRICE } }, { budget: { daily_usd: 0.0001 } });
  it.gateways.script('first', calls());
  expect(await it.says('live', true)).toMatch(/^FAIL on the second turn, budget spent.*Raise that cap/);
  expect(it.gateways.calls).toHaveLength(1);
  expect(await it.says('budget')).toMatch(/^note .*is reached/);
});

test('nothing is sent to an untrusted host, or while the ledger is broken', async () => {
  const it = await machine();
  it.store.fault = 'It is damaged.';
  expect(await it.says('live', true)).toMatch(/^FAIL no model was called/);
  it.store.fault = undefined;
  it.configFiles.setProject('/work', configOf({ other: {} }));
  expect(await it.says('live', true)).toMatch(/^FAIL not called.*auth trust other/);
  expect(it.gateways.calls).toEqual([]);
});

const on = (gateway) => machine({ plan: {} }, { native: { gateways: { plan: gateway } } });

test("a model on Claude Code's own credential cannot be tried, which is no failure", async () => {
  const it = await on({ auth: 'session' });
  expect([await it.says('live', true), it.gateways.calls]).toEqual([expect.stringMatching(/^note not called/), []]);
});

test.each([
  [{ auth: 'codex-oauth' }, 'bad-key', /-> Run `codex login`\.$/],
  [
    { base_url: 'https://plan.example/v1', credential_source: 'opencode' },
    'bad-key',
    /-> Run `opencode auth login`\.$/,
  ],
  [{ auth: 'codex-oauth' }, 'unreachable', /-> Check your connection/],
  [{ auth: 'codex-oauth' }, 'not-found', /-> Check `id` under \[models\.plan\].*that your plan has/],
  [{ auth: 'codex-oauth' }, 'quota', /-> Wait for the allowance/],
])('the fix fits a gateway with %j that fails with %s', async (gateway, kind, fix) => {
  const it = await on(gateway);
  it.logins.hold({ auth: 'codex-oauth', source: 'codex', gateway: 'plan' });
  it.logins.opencodeKeys.set('plan', 'key');
  it.gateways.script('plan', fails(kind));
  expect(await it.says('live', true)).toMatch(fix);
});
