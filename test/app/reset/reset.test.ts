import { lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { CONFIG, SETTINGS, WITH_ACME, workshop } from '../init/workshop.js';

test.each([
  ['nothing', {}],
  ['CRLF, a BOM and no final newline', { 'project/CLAUDE.md': '\uFEFF# Mine\r\n\r\nCafé' }],
  ['Latin-1', { 'project/CLAUDE.md': Buffer.from('caf\xe9\n', 'latin1') }],
  ['an unpaired marker', { 'project/CLAUDE.md': '<!-- sonata:begin -->\nMine.\n' }],
  ['settings', { [SETTINGS]: '{\n\t"permissions": { "allow": ["Bash(make:*)", "Bash(sonata doctor)"] }\n}' }],
])('init and then reset give back a project that had %s', async (_, files) => {
  const shop = workshop(files);
  const before = shop.snapshot(shop.box.project);
  await shop.init({ ...WITH_ACME, statusLine: true });
  expect(JSON.parse(shop.box.read(SETTINGS))).toMatchObject({ statusLine: {}, hooks: {}, permissions: {} });
  const { changes } = await shop.reset();
  expect(changes.find(({ path }) => path.endsWith(SETTINGS)).action).toBe(SETTINGS in files ? 'update' : 'delete');
  expect(shop.snapshot(shop.box.project)).toEqual(before);
});

test('a linked CLAUDE.md stays a link', async () => {
  const shop = workshop({ 'project/AGENTS.md': 'Mine.\n' });
  symlinkSync('AGENTS.md', shop.box.path('project/CLAUDE.md'));
  await shop.init(WITH_ACME);
  expect(shop.box.read('project/AGENTS.md')).toMatch(/^Mine\.\n<!-- sonata:begin -->\n##/);
  await shop.reset();
  expect([shop.box.read('project/AGENTS.md'), lstatSync(shop.box.path('project/CLAUDE.md')).isSymbolicLink()]).toEqual([
    'Mine.\n',
    true,
  ]);
});

test('it works under a broken config, and keeps the keys', async () => {
  const shop = workshop();
  await shop.init({ ...WITH_ACME, pipedKey: { gateway: 'acme', text: 'a-key' } });
  shop.box.write(CONFIG, '[broken');
  const { kept } = await shop.reset();
  expect(shop.snapshot(shop.box.project)).toEqual({});
  expect(shop.box.read(kept[0].path)).toContain('a-key');
});

test("a project's reset leaves the machine's files, also when it is run in the home folder", async () => {
  const shop = workshop();
  await shop.init({ ...WITH_ACME, scope: 'machine' });
  for (const directory of [shop.box.project, shop.box.home])
    expect((await shop.reset({ directory })).changes).toEqual([]);
  await shop.reset({ scope: 'machine' });
  expect([shop.box.exists('.claude'), shop.box.exists(shop.box.machineConfig)]).toEqual([false, false]);
});

test.each([true, false])(
  'without a yes it shows the plan and removes nothing (terminal: %s)',
  async (isInteractive) => {
    const shop = workshop();
    await shop.init(WITH_ACME);
    const before = shop.snapshot();
    shop.prompts.isInteractive = isInteractive;
    expect((await shop.reset({ yes: false })).message).toContain('Nothing was changed');
    expect([shop.host.show.mock.calls.length, shop.snapshot()]).toEqual([2, before]);
  },
);

test.each(['sonata-work/sonata-demo', '.claude/worktrees/demo', 'agents'])(
  "the project's own folder stays, also when it is left empty and is %s",
  async (folder) => {
    const shop = workshop();
    const directory = shop.box.path(folder);
    mkdirSync(directory, { recursive: true });
    await shop.init({ ...WITH_ACME, directory });
    expect(shop.box.exists(`${folder}/sonata.toml`)).toBe(true);
    await shop.reset({ directory });
    expect(shop.snapshot(directory)).toEqual({});
  },
);

test("a project's reset says when the machine's settings still route it", async () => {
  const shop = workshop();
  await shop.init({ ...WITH_ACME, routing: 'machine' });
  expect((await shop.reset()).notes).toEqual([
    `${shop.box.path('.claude/settings.json')} still routes every project. \`sonata route off --global\` ends that.`,
  ]);
});
