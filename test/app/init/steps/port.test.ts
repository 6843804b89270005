import { expect, test } from '@jest/globals';
import { createRouterProcess } from '../../../../src/adapters/router-process/router-process.js';
import { thisInstallation } from '../../../../src/adapters/system/installation.js';
import { machinePaths } from '../../../../src/adapters/system/paths.js';
import { SETTINGS, WITH_ACME, workshop } from '../workshop.js';

const MACHINE = '.config/sonata/sonata.toml';
const saved = (port) => ({ [MACHINE]: `[native.ports]\nrouter = ${port}\n` });
const held = { strangerOn: async () => 'another program' };

test.each([
  ['a first run leaves the default, which every user has', {}, { wasUsed: () => false }, 23_456],
  ['a default that is in use stays', {}, {}, 4100],
  ['a default that was written down stays', saved(4100), { wasUsed: () => false }, 4100],
  ["a port that the user's router holds stays", saved(5000), { ...held, find: async () => ({ port: 5000 }) }, 5000],
  ['a saved port that a stranger holds is left', saved(5000), held, 23_456],
  ['so is the default', {}, held, 23_456],
])('%s', async (_, files, router, port) => {
  const shop = workshop(files);
  Object.assign(shop.routerProcess, router);
  await shop.init({ ...WITH_ACME, scope: 'project' });
  expect((await shop.configFiles.routerSettings()).port).toBe(port);
  expect(JSON.parse(shop.box.read(SETTINGS)).env.ANTHROPIC_BASE_URL).toBe(`http://127.0.0.1:${port}`);
});

test('a port that was asked for and is held is refused', async () => {
  const shop = workshop();
  Object.assign(shop.routerProcess, held);
  expect((await shop.init({ ...WITH_ACME, port: 5000 })).message).toMatch(/5000 is held by another program.*--port/);
  expect(shop.box.exists(MACHINE)).toBe(false);
});

test('two users are given different ports, though neither has a router running', async () => {
  const shop = workshop();
  const portOf = (home) => createRouterProcess(machinePaths(home, {}), thisInstallation('/dist'), shop).freePort();
  expect(await portOf('/home/a')).not.toBe(await portOf('/home/b'));
});
