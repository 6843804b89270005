import { mkdirSync, renameSync } from 'node:fs';
import { expect, jest, test } from '@jest/globals';
import { uninstall } from '../../../src/app/reset/uninstall.js';
import { fail } from '../../../src/ports/problem.js';
import { CONFIG, SETTINGS, WITH_ACME, workshop } from '../init/workshop.js';

const MINE =
  '{\n\t"env": { "ANTHROPIC_CUSTOM_HEADERS": "x-team: blue" },\n\t"permissions": { "allow": ["Bash(make:*)"] }\n}';
const EXCLUDE = 'project/.git/info/exclude';

async function remove(shop, request = {}) {
  const ports = { ...shop, routerProcess: { find: async () => undefined } };
  const result = await uninstall(ports, { directory: shop.box.home, yes: true, ...request }, shop.host);
  return result._tag === 'Right' ? result.right : result.left;
}

function folder({ box }, name) {
  mkdirSync(box.path(name));
  return box.path(name);
}

test('every project and the machine get back what they had, and configs and keys stay', async () => {
  const shop = workshop({
    [SETTINGS]: MINE,
    'project/CLAUDE.md': 'Mine.\n',
    'project/.claude/agents/mine.md': 'Mine.',
  });
  shop.box.git(['init']);
  const before = shop.snapshot(shop.box.project);
  await shop.init({ ...WITH_ACME, statusLine: true, pipedKey: { gateway: 'acme', text: 'a-key' } });
  expect(shop.box.read(EXCLUDE)).toContain('settings.local.json');
  const unrouted = folder(shop, 'unrouted');
  await shop.init({ ...WITH_ACME, directory: unrouted, routing: 'skip', allowList: 'skip', guidance: 'skip' });
  await shop.init({ ...WITH_ACME, directory: folder(shop, 'elsewhere'), scope: 'machine', routing: 'machine' });

  const { failures, notes, kept } = await remove(shop);
  expect([failures, notes]).toEqual([[], []]);
  expect(shop.snapshot(shop.box.project)).toEqual({ ...before, 'sonata.toml': expect.any(String) });
  expect([Object.keys(shop.snapshot(unrouted)), shop.box.exists('.claude')]).toEqual([['sonata.toml'], false]);
  const paths = [shop.box.path(CONFIG), shop.box.machineConfig, `${shop.box.state}/keys.json`];
  expect(kept.map(({ path }) => path)).toEqual(expect.arrayContaining(paths));
  expect((await remove(shop)).changes).toEqual([]);
});

test('without a yes it shows the plan and removes nothing', async () => {
  const shop = workshop();
  await shop.init(WITH_ACME);
  const before = shop.snapshot();
  shop.prompts.isInteractive = false;
  expect((await remove(shop, { yes: false })).message).toContain('Nothing was changed');
  expect([shop.host.show.mock.calls.length, shop.snapshot()]).toEqual([2, before]);
});

test('a project that has moved is named, and is undone whole from its new place', async () => {
  const shop = workshop({ [SETTINGS]: MINE });
  await shop.init({ ...WITH_ACME, statusLine: true });
  renameSync(shop.box.project, shop.box.path('moved'));
  expect((await remove(shop)).notes).toEqual([expect.stringContaining(`${shop.box.project} is gone`)]);
  expect((await remove(shop, { directory: shop.box.path('moved') })).notes).toEqual([]);
  expect(shop.box.read('moved/.claude/settings.local.json')).toBe(MINE);
  expect((await remove(shop)).notes).toEqual([]);
});

test('settings that cannot be written hold up nothing else, and their token stays out of git', async () => {
  const shop = workshop();
  shop.box.git(['init']);
  await shop.init(WITH_ACME);
  await shop.init({ ...WITH_ACME, directory: folder(shop, 'second') });
  const { put } = shop.clientSettings;
  jest
    .spyOn(shop.clientSettings, 'put')
    .mockImplementation(async (file, ...rest) =>
      file.endsWith(SETTINGS) ? fail('bad-file', 'Read-only.') : put(file, ...rest),
    );
  expect((await remove(shop)).failures).toEqual(['Read-only.']);
  expect(Object.keys(shop.snapshot(shop.box.path('second')))).toEqual(['sonata.toml']);
  expect(shop.box.git(['status', '--porcelain'])).toBe('?? sonata.toml\n');
});

test("the user's own exclude rule stays", async () => {
  const shop = workshop();
  shop.box.git(['init']);
  shop.box.write(EXCLUDE, '/.claude/settings.local.json\n');
  await shop.init(WITH_ACME);
  expect((await remove(shop)).notes).toEqual([expect.stringContaining('may be your own')]);
  expect(shop.box.read(EXCLUDE)).toBe('/.claude/settings.local.json\n');
});
