import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { anthropic, chat } from '../../support/replies.js';
import { modelTables } from '../../support/routed.js';
import { BIN, offlineClaudeEnv } from '../../support/sandbox.js';
import { startGateway } from '../../support/scripted-gateway.js';
import { delegate, lastSeenBy, notices, prepared, task } from './session.js';

const OWN_TIERS = '[tiers.code]\nsimple = ["own"]\ncomplex = ["own"]';

const routerPid = (box) => JSON.parse(box.read(`${box.state}/router.json`)).pid;

describe('route on', () => {
  test("starts the router with a session, in a subfolder too, and Claude's window stays a million", async () => {
    const setup = await prepared([]);
    const { box, first } = setup;
    box.git(['init']);
    box.write('project/src/x', '');
    await box.sonata(['route', 'on']);
    first.script(chat.says('From the first.'));
    const { result } = await delegate(setup, 'code-simple', { cwd: box.path('project/src') });
    expect(lastSeenBy(setup.claude)).toContain('From the first.');
    const windows = Object.entries(result.modelUsage).map(([model, usage]) => [model.slice(0, 6), usage.contextWindow]);
    expect(Object.fromEntries(windows)).toEqual({ claude: 1_000_000, sonata: 1_000_000 });
  });

  test('a subfolder with a config of its own is served by it, though the whole checkout is routed', async () => {
    const setup = await prepared([]);
    const { box, second } = setup;
    box.git(['init']);
    await box.sonata(['route', 'on']);
    const cwd = box.path('project/part');
    box.write(`${cwd}/sonata.toml`, modelTables('own', second.url, { window: 200_000 }) + OWN_TIERS);
    await box.sonata(['sync'], { cwd });
    second.script(chat.says('From its own.'));
    await delegate(setup, 'code', { cwd });
    expect(second.requests[0].body.model).toBe('own-model');
  });

  test("the user's proxy never gets the router's traffic, though it was set after routing", async () => {
    const setup = await prepared();
    const { box, first, second: proxy } = setup;
    const env = { HTTPS_PROXY: proxy.url, no_proxy: 'corp.example' };
    first.script(chat.says('From the first.'));
    expect(JSON.stringify((await delegate(setup, 'code-simple', { env })).events)).toContain(
      'add 127.0.0.1 to NO_PROXY',
    );
    await box.sonata(['sync'], { env });
    await delegate(setup, 'code-simple', { env });
    expect([lastSeenBy(setup.claude).includes('From the first.'), proxy.requests]).toEqual([true, []]);
  });

  test("machine-wide, a session is served by its project's own config", async () => {
    const setup = await prepared();
    const { box, first, second } = setup;
    box.write('project/sonata.toml', modelTables('own', second.url, { window: 200_000 }) + OWN_TIERS);
    await box.sonata(['sync']);
    second.script(chat.says('From its own.'));
    await delegate(setup, 'code');
    expect([first.requests.length, second.requests[0].body.model]).toEqual([0, 'own-model']);
  });

  test('a router that dies in the middle of a request comes back, and the task finishes', async () => {
    const setup = await prepared();
    setup.first.script(() => process.kill(routerPid(setup.box), 'SIGKILL'), chat.says('After the crash.'));
    await delegate(setup, 'code-simple');
    expect(lastSeenBy(setup.claude)).toContain('After the crash.');
  });

  test("another program on the router's port is sent nothing but the challenge, and the user is told", async () => {
    const setup = await prepared([]);
    const { box, port } = setup;
    const squatter = await startGateway(chat.says('Not the router.'));
    box.defer(squatter.close);
    box.write(box.machineConfig, box.read(box.machineConfig).replace(`= ${port}`, `= ${new URL(squatter.url).port}`));
    await box.sonata(['route', 'on', '--global']);
    expect(notices(await delegate(setup, 'code-simple'))).toMatch(/held by another program.*sonata init/);
    const sent = squatter.requests.map(({ url, headers }) => `${url.split('?')[0]} ${Object.keys(headers)}`);
    expect(new Set(sent)).toEqual(new Set(['/__sonata_health host']));
  });
});

describe('sonata code', () => {
  const code = ({ box, claude }, ...args) =>
    box.run(['code', '-p', ...args], { input: 'Delegate.', env: offlineClaudeEnv(claude.url) });

  test("beats a base URL in the user's settings, keeps their --settings, and writes none", async () => {
    const setup = await prepared([]);
    const { box, claude, first } = setup;
    const settings = JSON.stringify({ env: { ANTHROPIC_BASE_URL: claude.url } });
    box.write('.claude/settings.json', settings);
    claude.script(anthropic.calls('Agent', task('code-simple', { model: 'opus' })), anthropic.says('Done.'));
    first.script(chat.says('From the first.'));

    const run = await code(setup, '--settings', '{"env":{"ANTHROPIC_CUSTOM_HEADERS":"x-team: a"}}');
    expect([run.status, run.stdout]).toEqual([0, 'Done.\n']);
    expect(lastSeenBy(claude)).toContain('From the first.');
    expect(claude.requests.at(-1).headers['x-team']).toBe('a');
    expect([box.read('.claude/settings.json'), readdirSync(`${box.state}/launches`)]).toEqual([settings, []]);
  });

  test('works on top of routing at both scopes', async () => {
    const setup = await prepared();
    await setup.box.sonata(['route', 'on']);
    setup.claude.script(anthropic.calls('Agent', task('code-simple', { model: 'opus' })), anthropic.says('Done.'));
    setup.first.script(chat.says('From the first.'));
    await code(setup);
    expect(lastSeenBy(setup.claude)).toContain('From the first.');
  });

  test('passes on arguments, signals and the exit code, and no token', async () => {
    const { box } = await prepared([]);
    box.write('bin/claude', '#!/bin/sh\ntrap "exit 7" TERM\necho "$@"\nwhile :; do sleep 0.05; done\n', 0o755);
    const { child, closed } = box.spawn(process.execPath, [BIN, 'code', '--', '--json', 'a b']);
    const [line] = await once(child.stdout, 'data');
    child.kill('SIGTERM');
    expect(String(line)).toMatch(/^--settings \S+\.json --json a b\n$/);
    expect((await closed)[0]).toBe(7);
  });
});
