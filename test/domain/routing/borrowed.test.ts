import { describe, expect, test } from '@jest/globals';
import { fails, says } from '@sonata/domain/testing';
import { classifierHost } from '../../../src/domain/classifier/host.js';
import { surroundingsOf } from '../../../src/domain/config/surroundings.js';
import { fakeRouter } from './fake-router.js';

const OPENROUTER = 'https://openrouter.ai/api/v1';
const PROXY = 'https://proxy.example/v1';
const tables = (gateway) => ({
  native: { gateways: { openrouter: gateway } },
  models: { m: { gateway: 'openrouter', id: 'm' } },
});

describe('a key that opencode holds', () => {
  async function keySent(machine, project = undefined, own = []) {
    const { ask, configFiles, credentials, gateways, logins } = fakeRouter();
    logins.opencodeKeys.set('openrouter', 'lent');
    credentials.stored = new Map([['openrouter', own]]);
    configFiles.setMachine(machine ? tables(machine) : {});
    if (project) configFiles.setProject('/work', tables(project));
    const { refusal } = await ask({ model: 'm' }, { directory: '/work' });
    return refusal?.message ?? gateways.calls[0].target.apiKey;
  }
  const named = (base_url) => ({ base_url, credential_source: 'opencode' });

  test('goes unasked only to its own provider, and only when sonata has none', async () => {
    expect(await keySent({ base_url: OPENROUTER })).toBe('lent');
    expect(await keySent({ base_url: OPENROUTER }, undefined, ['own'])).toBe('own');
    expect(await keySent({ base_url: PROXY })).toBeUndefined();
    expect(await keySent({ base_url: OPENROUTER, credential_source: 'sonata' })).toMatch(/no key is stored/);
  });

  test("goes where the machine config names it, in place of sonata's own", async () => {
    expect(await keySent(named(PROXY), undefined, ['own'])).toBe('lent');
    expect(await keySent(named(PROXY), named(PROXY))).toBe('lent');
  });

  test.each([
    ["a stranger's host", undefined, PROXY],
    ['loopback', undefined, 'http://127.0.0.1:9/v1'],
    ['another provider', undefined, 'https://api.deepseek.com/v1'],
    ['a host that the machine gives another key', { base_url: PROXY }, PROXY],
  ])('is not sent by a project to %s', async (_, machine, url) => {
    expect(await keySent(machine, named(url))).toMatch(/which you have not trusted/);
  });

  test('serves the OpenRouter classifier with no gateway declared', async () => {
    const { ports } = fakeRouter();
    ports.logins.opencodeKeys.set('openrouter', 'lent');
    const around = (await surroundingsOf(ports, (await ports.configFiles.machine()).right)).right;
    expect(classifierHost({ baseUrl: 'https://openrouter.ai/api' }, around).right.key).toBe('lent');
  });
});

describe('a session gateway', () => {
  const native = { gateways: { sonnet: { auth: 'session' }, spare: { base_url: PROXY } } };
  const session = () => fakeRouter({ sonnet: {}, spare: {} }, { native });
  const as = (secret) => ({ session: secret, claudeCredential: { secret, headers: { 'x-api-key': secret } } });

  test('is passed over, with the reason, for a caller with no credential', async () => {
    const { ask } = session();
    expect((await ask()).text).toBe('spare');
    expect((await ask({ model: 'sonnet' })).refusal.message).toMatch(
      /own Claude credential, and this request carries none/,
    );
  });

  test.each(['bad-key', 'quota', 'rate-limit', 'not-found'])("one caller's %s cools no other caller", async (kind) => {
    const { ask, gateways } = session();
    gateways.script('sonnet', fails(kind), says('sonnet'));
    expect([(await ask({}, as('one'))).text, (await ask({}, as('two'))).text]).toEqual(['spare', 'sonnet']);
    expect(gateways.calls.map(({ target }) => [target.baseUrl, target.apiKey, target.headers?.['x-api-key']])).toEqual([
      ['https://api.anthropic.com/v1', 'one', 'one'],
      [PROXY, undefined, undefined],
      ['https://api.anthropic.com/v1', 'two', 'two'],
    ]);
  });
});
