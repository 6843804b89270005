import { expect, test } from '@jest/globals';
import { logIn } from '../../../src/app/auth/log-in.js';
import { addKey } from '../../../src/app/auth/manage-keys.js';
import { configOf, fakeRouter } from '../../domain/routing/fake-router.js';

test("a stored auto-route key ends the trust in a project's loopback classifier, and auth add says so", async () => {
  const { ports, configFiles } = fakeRouter();
  const auto_route = { classifier: 'jev', base_url: 'http://localhost:8000' };
  configFiles.setProject('/work', configOf({ first: {} }, { auto_route }));
  const added = await addKey(ports, { gateway: 'auto-route', typed: 'key', append: false, directory: '/work' });
  expect(added.right.note).toMatch(
    /your "auto-route" key and your tasks.*auth trust auto-route http:\/\/localhost:8000$/,
  );
});

test('a login under a name that no gateway has says first which gateway will not use it', async () => {
  const { ports } = fakeRouter({ plan: {} }, { native: { gateways: { plan: { auth: 'codex-oauth' } } } });
  const said = { codex: [], plan: [], copilot: [] };
  for (const [gateway, lines] of Object.entries(said))
    await logIn(ports, { gateway, directory: '/work' }, (text) => lines.push(text));
  expect(said.codex[0]).toMatch(/plan will not use this login.*sonata auth login plan$/);
  expect([said.plan.length, said.copilot.length]).toEqual([1, 1]);
});
