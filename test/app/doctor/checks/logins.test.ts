import { expect, test } from '@jest/globals';
import { machine } from '../machine.js';

const on = (gateway) => machine({ plan: {} }, { native: { gateways: { plan: gateway } } });

test('doctor tells a missing login from one that works, is dead or cannot be tried', async () => {
  const { says, logins } = await on({ auth: 'codex-oauth' });
  expect(await says('login')).toBe('FAIL sonata holds no ChatGPT login -> Run: sonata auth login plan');
  logins.hold({ auth: 'codex-oauth', source: 'codex', gateway: 'plan' });
  expect([await says('login'), await says('keys')]).toEqual(["ok codex's ChatGPT login works", '']);
  logins.listing = { outcome: 'refused', reason: 'It has ended. To log in again, run: codex login' };
  expect(await says('login')).toBe('FAIL It has ended -> To log in again, run: codex login');
  logins.listing = { outcome: 'unavailable', reason: 'HTTP 503' };
  expect(await says('login')).toMatch(/^note .* was not tried: HTTP 503/);
});

test('a session gateway needs nothing stored', async () => {
  const { says } = await on({ auth: 'session' });
  expect([await says('login'), await says('keys')]).toEqual([expect.stringMatching(/^ok /), '']);
});

test('a key that opencode lacks is to be added there', async () => {
  const { says } = await on({ base_url: 'https://plan.example/v1', credential_source: 'opencode' });
  expect(await says('keys')).toBe('FAIL plan: opencode holds no key for "plan" -> Run: opencode auth login');
});
