// What release 0.1.0 wrote for two projects and the machine. `before` is what the user had in those files.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { createSessions } from '../../src/adapters/claude-code/sessions.js';
import { freePort, ROOT } from '../support/sandbox.js';
import { sandbox } from '../support/use-sandbox.js';

const { before, files } = JSON.parse(readFileSync(join(ROOT, 'fixtures', 'written-by-0.1.0.json'), 'utf8'));
const [LOCAL, USER, SECOND] = [
  'project/.claude/settings.local.json',
  '.claude/settings.json',
  'second/.claude/settings.local.json',
];

async function upgraded() {
  const [box, port] = [sandbox(), await freePort()];
  const values = {
    home: box.home,
    'encoded home': encodeURIComponent(box.home),
    port,
    node: process.execPath,
    package: ROOT,
  };
  const hashOf = (_, file) => createHash('sha256').update(box.path(file)).digest('hex').slice(0, 32);
  for (const [path, text] of Object.entries<string>(files))
    box.write(
      path.replace(/<hash of (.*)>/, hashOf),
      text.replace(/<(home|encoded home|port|node|package)>/g, (_, name) => values[name]),
      path.endsWith('claude-hook') ? 0o700 : 0o600,
    );
  return { box, port };
}

test('routing, keys, trust, sessions and the last good port read as they were', async () => {
  const { box, port } = await upgraded();
  expect(await box.json(['route', 'status'])).toMatchObject({ on: true, url: `http://127.0.0.1:${port}`, faults: [] });
  expect(await box.sonata(['auth', 'list'])).toMatch(/acme[^]*gateway\.acme\.example/);
  expect(await createSessions(box).find('s1')).toEqual({ directory: box.project, permissionMode: 'plan' });
  box.write(box.machineConfig, '[broken');
  expect(JSON.parse((await box.run(['status', '--json'])).stdout).configuredPort).toBe(port);
});

test('sync replaces the old entries with those of today, and keeps the token', async () => {
  const { box } = await upgraded();
  await box.sonata(['sync']);
  const synced = [LOCAL, USER].map((file) => JSON.parse(box.read(file)));
  expect(synced[0].env.ANTHROPIC_CUSTOM_HEADERS).toMatch(/^x-team: blue\nx-sonata-token: 0+\n/);
  for (const scope of [[], ['--global']]) await box.sonata(['route', 'off', ...scope]);
  for (const scope of [[], ['--global']]) await box.sonata(['route', 'on', ...scope]);
  expect([LOCAL, USER].map((file) => JSON.parse(box.read(file)))).toEqual(synced);
});

test("route off gives back the user's variables, and no file where there was none", async () => {
  const { box } = await upgraded();
  await box.sonata(['route', 'off']);
  await box.sonata(['route', 'off'], { cwd: box.path('second') });
  expect(box.read(LOCAL)).toContain(before[LOCAL].split('\r\n')[1]);
  expect([JSON.parse(box.read(LOCAL)).hooks, box.exists(SECOND)]).toEqual([undefined, false]);
});

test.each([[[]], [['sync']]])(
  "uninstall finds every project and gives back the user's bytes, after %j",
  async (first) => {
    const { box } = await upgraded();
    if (first.length > 0) await box.sonata(first);
    expect(await box.json(['uninstall', '--yes'], { cwd: box.home })).toMatchObject({ failures: [], notes: [] });
    for (const [path, text] of Object.entries(before)) expect(box.read(path)).toBe(text);
    const left = Object.keys(files).filter((path) => !path.startsWith('.local') && box.exists(path));
    expect(left.sort()).toEqual([...Object.keys(before), '.config/sonata/sonata.toml', 'project/sonata.toml'].sort());
  },
);

test("a session's start adds the hook before an edit, and the next start finds nothing to do", async () => {
  const { box, port } = await upgraded();
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's2', cwd: box.project });
  const start = () => box.exec(join(box.state, 'claude-hook'), [String(port)], { input });
  const editHook = `claude-hook ${port} edit"`;
  expect(box.read(LOCAL)).not.toContain(editHook);
  expect(await start()).toEqual({ status: 0, stdout: '', stderr: '' });
  const settings = [LOCAL, USER].map(box.read);
  for (const text of settings) expect(text).toContain(editHook);
  expect(await start()).toEqual({ status: 0, stdout: '', stderr: '' });
  expect([LOCAL, USER].map(box.read)).toEqual(settings);
});
