import { expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { sessionVariables } from '../../../src/app/client/client-variables.js';
import { refreshRouting, routeOn } from '../../../src/app/client/route-on.js';
import { SETTINGS, workshop } from '../init/workshop.js';

const SWITCH = 'CLAUDE_CODE_AUTO_MODE_SERVER';
const MACHINE = '.config/sonata/sonata.toml';
const MODELS = `schema_version = 2
[native.gateways.acme]
base_url = "https://acme.example/v1"
[models.flash]
gateway = "acme"
id = "flash"
`;
const JUDGED = `${MODELS}[claude]\njudge = "flash"\n`;

async function routed(files = {}, env = {}) {
  const shop = workshop({ [MACHINE]: MODELS, ...files }, env);
  await routeOn(shop, shop.box.project, 'project', () => undefined);
  const value = () => JSON.parse(shop.box.read(SETTINGS)).env[SWITCH];
  const refreshed = (clock = shop.clock) => refreshRouting({ ...shop, clock }, shop.box.project).then(value);
  return { shop, value, refreshed };
}

test("the client's own verdicts are switched off by a judge, and on again without it", async () => {
  const { shop, value, refreshed } = await routed();
  expect(value()).toBe('0');
  shop.box.write(MACHINE, JUDGED);
  expect(await refreshed()).toBeUndefined();
  expect((await sessionVariables(shop, shop.box.project)).right).not.toHaveProperty(SWITCH);
  // As in a session that began before the judge came.
  process.env[SWITCH] = '0';
  shop.box.write(MACHINE, MODELS);
  expect(await refreshed()).toBe('0');
});

test('they are asked for until the day that they end', async () => {
  const { refreshed } = await routed();
  expect(await refreshed(new FakeClock(Date.UTC(2027, 1, 16) - 1))).toBe('0');
  expect(await refreshed(new FakeClock(Date.UTC(2027, 1, 16)))).toBeUndefined();
});

test("the user's own value outlasts a judge and the date", async () => {
  const { shop, refreshed } = await routed({ [SETTINGS]: JSON.stringify({ env: { [SWITCH]: '0' } }) });
  shop.box.write(MACHINE, JUDGED);
  expect(await refreshed(new FakeClock(Date.UTC(2028, 0, 1)))).toBe('0');
});
