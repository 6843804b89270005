import { expect, test } from '@jest/globals';
import { WITH_ACME, workshop } from '../workshop.js';

const SPLIT = { ...WITH_ACME, roles: ['code'], rankings: { simple: ['flash'], complex: ['pro'] } };

test('a URL given to init is written and trusted, stays on a second run, and goes with off', async () => {
  const shop = workshop();
  await shop.init({ ...SPLIT, autoRoute: 'https://jev.example' });
  await shop.init();
  expect(shop.config().auto_route).toEqual({ classifier: 'jev', base_url: 'https://jev.example' });
  expect((await shop.credentials.trust()).right.origins.get('auto-route')).toEqual(['https://jev.example']);
  expect(shop.box.exists('project/.claude/agents/code-auto.md')).toBe(true);
  await shop.init({ autoRoute: 'off', prune: true });
  expect([shop.config().auto_route, shop.box.exists('project/.claude/agents/code-auto.md')]).toEqual([
    undefined,
    false,
  ]);
});

test('it is off unless chosen, and a known host asks for its key or names the command', async () => {
  const shop = workshop();
  await shop.init({ ...SPLIT, yes: false });
  expect(shop.config().auto_route).toBeUndefined();
  expect((await shop.init({ autoRoute: 'openrouter' })).notes.join()).toContain('sonata auth add openrouter');
  await shop.init({ autoRoute: 'off' });
  shop.opens('auto-routing').answer('Jev', 'typesafe').answer('key for typesafe', 'ts-key');
  await shop.init({ yes: false });
  expect((await shop.credentials.keys()).right.get('typesafe')).toEqual(['ts-key']);
  expect((await shop.init({ autoRoute: 'jev' })).message).toContain('--auto-route takes');
});

test("a bare host is read as `auth trust` reads it, and a new host is not handed the old one's key", async () => {
  const shop = workshop();
  await shop.credentials.changeKeys(() => new Map([['auto-route', ['key']]]));
  await shop.init({ ...SPLIT, autoRoute: 'localhost:8000' });
  expect(shop.config().auto_route.base_url).toBe('http://localhost:8000');
  expect((await shop.init({ autoRoute: 'jev.example' })).message).toContain('belongs to http://localhost:8000');
});
