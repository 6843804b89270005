import { expect, test } from '@jest/globals';
import { fail } from '../../../../src/ports/problem.js';
import { configOf } from '../../../domain/routing/fake-router.js';
import { machine, PRICE } from '../machine.js';

const DAY = 86_400_000;
const URL = 'https://first.example/v1';
const CAP = { budget: { daily_usd: 5 } };

test('a healthy set-up with no catalog has no failure, and says what could not be checked', async () => {
  const it = await machine();
  expect((await it.diagnose()).ok).toBe(true);
  expect(await it.says('config')).toBe('ok /machine/sonata.toml (machine)');
  expect(await it.says('scores')).toMatch(/^note .*bare candidates cannot run.*sonata catalog update/);
  expect(it.gateways.calls).toEqual([]);
});

test('a broken machine config is reported once, and also from a project with its own', async () => {
  const it = await machine();
  it.configFiles.setMachine({ budgett: {} });
  const failures = async () => (await it.diagnose()).checks.filter(({ ok }) => !ok).map(({ name }) => name);
  expect(await failures()).toEqual(['config']);
  it.configFiles.setProject('/work', configOf({ first: { price: PRICE } }));
  await it.sync();
  expect(await failures()).toEqual(['machine config']);
});

test('a check that throws fails alone', async () => {
  const it = await machine();
  it.probes.claudeVersion = () => Promise.reject(new Error('EIO'));
  expect(await it.says('Claude Code')).toMatch(/^FAIL could not be checked: EIO/);
  expect(await it.says('hooks')).toMatch(/^ok/);
});

test('the legacy shape and ignored keys are notes', async () => {
  const it = await machine();
  it.configFiles.setProject('/work', {
    models: { a: { harness: 'pi', id: 'x/a' } },
    generate: { roles: { code: ['a'] } },
    native: { ports: { router: 5000 } },
  });
  expect(await it.says('legacy')).toMatch(/^note .*sonata init/);
  expect(await it.says('ignored')).toMatch(/^note .*native\.ports/);
});

test.each([
  ['responses', {}, /^FAIL .*`api = "responses"` under \[models\.first\]/],
  ['gemini', {}, /^FAIL .*`api = "google"`/],
  ['gemini', { api: 'responses' }, /^FAIL .*`api = "google"`/],
  ['responses', { api: 'responses' }, /^$/],
  ['gemini', { gatewayKeys: { provider: 'gemini' } }, /^$/],
  ['responses', { gatewayKeys: { provider: 'anthropic' } }, /^$/],
])('a model served only over %s, written as %j, needs its api line', async (dialect, first, said) => {
  const it = await machine({ first });
  it.catalog.list('first', URL, { first: { dialect } });
  expect(await it.says('api')).toMatch(said);
});

test("OpenCode Go's older URL fails only where a model needs the newer one", async () => {
  const it = await machine({ first: { gatewayKeys: { base_url: 'https://opencode.ai/zen/go/v1/' } } });
  expect(await it.says('gateway URL')).toMatch(/^note .*inference\/go\/v1/);
  it.catalog.list('opencode-go', 'https://opencode.ai/inference/go/v1', { first: { dialect: 'gemini' } });
  expect(await it.says('gateway URL')).toMatch(/^FAIL .*does not serve first/);
});

test.each([
  [64_000, /^FAIL .*context_window = 64000/],
  [131_072, /^$/],
  [1_000_000, /^note .*context_window = 1000000/],
])('the default window is compared with a listed one of %d', async (contextWindow, said) => {
  const it = await machine();
  it.catalog.list('first', URL, { first: { contextWindow } });
  expect(await it.says('context window')).toMatch(said);
});

test('an unknown pricing provider fails only when there is a catalog to tell', async () => {
  const it = await machine({ first: { gatewayKeys: { pricing_provider: 'deepsek' } } });
  expect(await it.says('pricing')).toBe('');
  it.catalog.list('deepseek', undefined, { first: {} });
  expect(await it.says('pricing')).toMatch(/^FAIL .*Did you mean "deepseek"/);
});

test('a deprecated model is noted, also under its dated name', async () => {
  const it = await machine({ first: { gatewayKeys: { base_url: 'https://api.deepseek.com/v1' }, id: 'first-0901' } });
  it.catalog.list('deepseek', undefined, { first: {} });
  expect(await it.says('deprecated')).toBe('');
  it.catalog.list('deepseek', undefined, { first: { status: 'deprecated' } });
  expect(await it.says('deprecated')).toMatch(/^note .*first-0901/);
});

test('an endpoint that a plan shares is asked about until billing is set', async () => {
  const on = (keys) => machine({ first: { gatewayKeys: { base_url: 'https://api.minimax.io/v1', ...keys } } });
  expect(await (await on({})).says('billing')).toMatch(/^note .*billing = "subscription"/);
  expect(await (await on({ billing: 'metered' })).says('billing')).toBe('');
});

test('the catalog and the scores show their coverage, and are old after 30 days', async () => {
  const it = await machine({ first: {}, second: {} });
  it.catalog.list('first', URL, { first: {} });
  it.catalog.score([{ model: 'first', effort: 'default', score: 50 }]);
  await it.clock.advance(30 * DAY);
  expect(await it.says('catalog')).toMatch(/^ok .*1 of 2.*second/);
  expect(await it.says('scores')).toMatch(/^ok .*1 of 2.*second.*Scores: invented/);
  await it.clock.advance(1);
  for (const name of ['catalog', 'scores']) expect(await it.says(name)).toMatch(/^note .*over 30 days/);
});

test('a bare candidate fails the config, and the other checks still read it', async () => {
  const it = await machine();
  it.catalog.score([{ model: 'first', effort: 'high', score: 50 }]);
  expect(await it.says('config')).toMatch(/^FAIL .*first.*sonata init/);
  expect(await it.says('agents')).toMatch(/^ok/);
});

test('a missing key and an untrusted host each name their command', async () => {
  const it = await machine({ first: { gatewayKeys: { base_url: 'https://api.deepseek.com/v1' } } });
  it.credentials.stored = new Map();
  expect(await it.says('keys')).toMatch(/^FAIL .*`sonata auth add first`/);
  it.configFiles.setProject('/work', configOf({ other: {} }));
  expect(await it.says('trust')).toMatch(/^FAIL .*`sonata auth trust other https:\/\/other\.example`/);
});

test('a key file that is damaged or open to others fails, and the rest is still checked', async () => {
  const it = await machine();
  it.probes.stateFiles.keys = { isShared: true };
  it.credentials.keys = async () => fail('bad-file', '/state/keys is damaged. Restore it.');
  expect(await it.says('keys')).toMatch(/^FAIL .*damaged.*mv \/state\/keys .*\nFAIL .*chmod 600 \/state\/keys/);
  expect(await it.says('prices')).toMatch(/^ok/);
});

test.each([
  [{}, {}, 'note'],
  [{}, CAP, 'FAIL'],
  [{}, { budget: { task_usd: 1 } }, 'FAIL'],
  [{ price: { input: 1 } }, CAP, 'FAIL'],
  [{ price: { input: 0, output: 0 } }, CAP, 'ok'],
  [{ gatewayKeys: { billing: 'subscription' } }, CAP, 'ok'],
  [{ gatewayKeys: { included_usd: 20 } }, CAP, 'FAIL'],
  [{ gatewayKeys: { provider: 'openrouter' } }, CAP, 'ok'],
])('the prices of %j under %j are %s', async (first, extra, label) => {
  expect(await (await machine({ first }, extra)).says('prices')).toMatch(new RegExp(`^${label} `));
});

test("a project's own prices replace the machine's only once it is trusted", async () => {
  const it = await machine(undefined, CAP);
  it.configFiles.setProject('/work', configOf({ first: { price: { input: 0, output: 0 } } }));
  expect(await it.says('project prices')).toMatch(/^note .*sonata auth trust --project/);
  it.configFiles.setProject('/work', configOf({ other: { price: PRICE } }));
  expect(await it.says('project prices')).toMatch(/^note .*the higher of .* for other/);
  it.credentials.grants = { origins: new Map(), projects: ['/work/sonata.toml'] };
  expect(await it.says('project prices')).toBe('');
});

test('a ledger that cannot be read or written fails', async () => {
  const it = await machine();
  it.store.fault = 'The ledger cannot be used: it is locked. Close the program that holds it.';
  expect(await it.says('ledger')).toMatch(/^FAIL .*locked -> Close the program/);
  it.probes.stateFiles.ledger = { unwritable: '/state' };
  expect(await it.says('ledger')).toMatch(/^FAIL .*chmod u\+w \/state/);
});
