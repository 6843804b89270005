import { describe, expect, test } from '@jest/globals';
import { createRouter } from '@sonata/domain';
import { FakePorts } from '@sonata/domain/testing';
import { changeTrust } from '../../../src/app/auth/manage-trust.js';
import { configOf, fakeRouter } from './fake-router.js';

describe('model names', () => {
  test.each([
    ['sonata-code-simple', 'first'],
    ['sonata-code-complex[1m]', 'second'],
    ['second', 'second'],
    ['second@low[1m]', 'second'],
  ])('%s is served by %s', async (model, expected) => {
    expect((await fakeRouter().ask({ model })).text).toBe(expected);
  });

  test.each([
    ['sonata-code-normal', /no normal list/],
    ['sonata-plan-simple', /no \[tiers\.plan\]/],
    ['sonata-code-simpel', /Did you mean "sonata-code-simple"/],
    ['sonata-code', /sync --prune/],
    ['first@ultra', /"ultra" is not an effort level/],
  ])('%s is refused with the cause', async (model, cause) => {
    expect((await fakeRouter().ask({ model })).refusal.message).toMatch(cause);
  });

  test('a role whose lists are equal is served under its bare name', async () => {
    expect((await fakeRouter({ only: {} }).ask({ model: 'sonata-code' })).text).toBe('only');
  });

  test("other names are Claude's, but under a broken config only those that say so", async () => {
    const { ask, configFiles } = fakeRouter();
    expect((await ask({ model: 'some-other-model' })).kind).toBe('claude');
    configFiles.setMachine({ budget: { daily_usd: '5' } });
    for (const model of ['claude-opus-5', 'us.anthropic.claude-opus-5'])
      expect((await ask({ model })).kind).toBe('claude');
    expect((await ask({ model: 'first' })).refusal.message).toMatch(/daily_usd/);
  });

  test("no config takes a name of Claude's, however new", async () => {
    const { ask } = fakeRouter({ 'claude-next-preview': {}, 'claude-opus-5': {} });
    for (const model of ['claude-next-preview', 'claude-opus-5', 'claude-opus-5@20300101'])
      expect((await ask({ model })).kind).toBe('claude');
  });

  test("nothing of a dispatch run's is taken for Claude's own", async () => {
    const { ask } = fakeRouter();
    for (const model of ['renamed', 'claude-opus-5'])
      expect((await ask({ model }, { run: { run: 'r', role: 'code' } })).refusal.kind).toBe('forbidden');
  });

  test.each(['absent', 'wrong'])('with the token %s, only Claude is served', async (token) => {
    const { ask, called } = fakeRouter();
    for (const model of ['sonata-code-simple', 'first', 'first@ultra'])
      expect((await ask({ model }, { token })).refusal.message).toMatch(/token/);
    expect([(await ask({ model: 'claude-opus-5' }, { token })).kind, called()]).toEqual(['claude', []]);
  });
});

describe('projects', () => {
  const inProject = { directory: '/work' };
  function withProject(name, base_url, keys = {}) {
    const world = fakeRouter({ first: { gatewayKeys: { api_key_env: 'FIRST_KEY' } }, second: {} });
    world.configFiles.setProject('/work', configOf({ [name]: { id: 'own', gatewayKeys: { base_url } } }));
    world.credentials.stored = new Map(Object.entries(keys));
    world.credentials.environment.set('FIRST_KEY', 'from-env');
    return world;
  }

  test('a project is known by its header or by its session, and is served under its own config', async () => {
    const { ask, sessions, store } = withProject('local', 'http://localhost:8000/v1');
    sessions.records.set('registered', inProject);
    const replies = [await ask({}, inProject), await ask({}, { session: 'registered' }), await ask()];
    expect(replies.map(({ text }) => text)).toEqual(['own', 'own', 'first']);
    expect(store.attempts.map(({ project }) => project)).toEqual(['/work', '/work', undefined]);
  });

  test.each([
    ['loopback, with no key under that name', 'local', 'http://127.0.0.1:8000/v1', {}, undefined],
    ["a provider's own host, with its key", 'openrouter', 'https://openrouter.ai/api/v1', { openrouter: ['k'] }, 'k'],
    [
      "the machine's origin for that name, with its key",
      'second',
      'https://second.example/other',
      { second: ['k'] },
      'k',
    ],
    ["the machine's origin for that name, with its variable", 'first', 'https://first.example/v1', {}, 'from-env'],
    [
      "another gateway's origin, without that key",
      'renamed',
      'https://second.example/v1',
      { second: ['k'] },
      undefined,
    ],
  ])('may reach %s', async (_, name, url, keys, sent) => {
    const { ask, gateways } = withProject(name, url, keys);
    expect((await ask({}, inProject)).text).toBe('own');
    expect(gateways.calls[0].target.apiKey).toBe(sent);
  });

  test.each([
    ['an unknown host', 'acme', 'https://acme.example/v1', {}],
    ['loopback with a stored key', 'second', 'http://127.0.0.1:8000/v1', { second: ['k'] }],
    ["loopback with a variable's key", 'first', 'http://127.0.0.1:8000/v1', {}],
    ["one provider's host with another's key", 'openai', 'https://api.deepseek.com/v1', { openai: ['k'] }],
    ["one machine gateway's origin with another's key", 'second', 'https://first.example/v1', { second: ['k'] }],
    ['a known host without TLS', 'openai', 'http://api.openai.com/v1', { openai: ['k'] }],
    ['a known host on another port', 'openai', 'https://api.openai.com:8443/v1', { openai: ['k'] }],
    ['a name that only starts like loopback', 'local', 'http://127.0.0.1.example/v1', {}],
  ])('may not reach %s until the command in the refusal is run', async (_, name, url, keys) => {
    const { ask, called, ports } = withProject(name, url, keys);
    const { refusal } = await ask({}, inProject);
    expect([refusal.kind, called()]).toEqual(['forbidden', []]);
    const [, gateway, host] = /sonata auth trust (\S+) (\S+)/.exec(refusal.message);
    await changeTrust(ports, { isTrusted: true, gateway, host });
    expect((await ask({}, inProject)).text).toBe('own');
    await changeTrust(ports, { isTrusted: false, gateway, host });
    expect((await ask({}, inProject)).kind).toBe('refused');
  });

  test("with no config to be found, a model key is refused and never taken for Claude's", async () => {
    const ports = new FakePorts();
    ports.sessions.records.set('s', { directory: '/removed' });
    ports.configFiles.setProject('/work', configOf({ first: {} }));
    expect((await createRouter(ports).assign('first', { token: 'valid', session: 's' })).left.kind).toBe('forbidden');
    expect(
      (await createRouter(ports).assign('first', { token: 'valid', session: 's', ...inProject })).right.project,
    ).toBe('/work');
  });

  test('a key that is missing names the command that adds it', async () => {
    const { ask } = fakeRouter({
      first: { gatewayKeys: { api_key_env: 'FIRST_KEY' } },
      groq: { gatewayKeys: { base_url: 'https://api.groq.com/openai/v1' } },
    });
    expect((await ask()).refusal.message).toMatch(/FIRST_KEY is not set.*sonata auth add groq/s);
  });
});
