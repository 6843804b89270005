import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import net from 'node:net';
import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { serve } from '../../support/routed.js';
import { inTerminal } from '../../support/terminal.js';
import { sandbox } from '../../support/use-sandbox.js';
import { delegate, prepared } from '../claude-code/session.js';

const USER = '.claude/settings.json';
const PROJECT = 'project/.claude/settings.json';

async function doctor(box, args = [], env = {}) {
  const { status, stdout } = await box.run(['doctor', '--json', ...args], { env });
  const { ok, checks } = JSON.parse(stdout);
  const named = Object.fromEntries(checks.map((check) => [check.name, check]));
  return { status, ok, ...named, failed: checks.filter((check) => !check.ok).map(({ name }) => name) };
}

const filesOf = (folder) => readdirSync(folder, { recursive: true }).sort();

test('in an empty home with no Claude Code, doctor says what to run and writes nothing', async () => {
  const box = sandbox();
  const before = filesOf(box.home);
  const { status, stdout } = await box.run(['doctor'], { env: { PATH: box.path('bin') } });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^FAIL config: .*\n {5}fix: Run `sonata init`/);
  expect(stdout).toContain('FAIL Claude Code: `claude` is not on the PATH');
  expect(filesOf(box.home)).toEqual(before);
});

test('a routed machine is healthy: the real hook refuses, and leaves no session and no router', async () => {
  const { box } = await prepared();
  const before = filesOf(box.state);
  expect(await doctor(box)).toMatchObject({ status: 0, ok: true, hooks: { ok: true }, 'Claude Code': { ok: true } });
  expect(filesOf(box.state)).toEqual(before);
});

test('a live trial goes through a real gateway into the ledger, and the router is asked about the token', async () => {
  const { box, first, second, claude } = await prepared();
  await serve(box);
  first.script(chat.calls('read_note', { name: 'test' }), chat.says('marmalade'));
  second.script(chat.says('I have no tools.'));
  expect(await doctor(box, ['--live'])).toMatchObject({ failed: ['live second'], token: { ok: true } });
  expect(first.requests[1].body.messages.at(-1)).toMatchObject({ role: 'tool', content: 'marmalade' });
  expect((await box.json(['usage'])).total.requests).toBe(3);

  box.write(USER, box.read(USER).replace('x-sonata-token: ', 'x-sonata-token: old'));
  expect((await doctor(box)).failed).toEqual(['routing', 'token']);
  expect(claude.requests).toEqual([]);
});

test('damaged files and a port that another program holds are all reported in one run', async () => {
  const { box, port } = await prepared();
  const squatter = net.createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  box.defer(() => squatter.close());
  await once(squatter, 'listening');
  for (const file of ['keys.json', 'ledger.db']) box.write(`${box.state}/${file}`, 'damaged '.repeat(50), 0o600);
  chmodSync(`${box.state}/token.json`, 0o644);
  box.write(`${box.state}/claude-hook`, '#!/bin/sh\nexit 0\n');
  box.write(PROJECT, '{ "env": {}, }');
  const { failed, ledger } = await doctor(box);
  expect(ledger.fix).toContain(`mv ${box.state}/ledger.db `);
  expect(failed).toEqual(['keys file', 'token file', 'ledger', 'settings', 'hooks', 'router']);
});

test("a repository's command that only looks like sonata's hook is not run", async () => {
  const { box, port } = await prepared();
  const command = `touch ${box.path('ran')}; exec ${box.state}/claude-hook ${port}`;
  box.write(PROJECT, JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } }));
  expect((await doctor(box)).hooks.detail).toContain('was not tried');
  expect(box.exists('ran')).toBe(false);
});

test('the settings check fails exactly where the real client takes an agent off its tier', async () => {
  const setup = await prepared();
  const { box, first } = setup;
  await serve(box);
  first.script(chat.says('Done.'));
  const cases = [
    [{ env: { CLAUDE_CODE_SUBAGENT_MODEL: 'haiku' } }, {}, true],
    [{ env: { CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1' } }, {}, false],
    [{ availableModels: ['opus'] }, {}, false],
    [{ availableModels: ['opus', 'sonata'] }, {}, true],
    [{ permissions: { deny: ['Agent'] } }, {}, false],
    [{}, { CLAUDE_CODE_SIMPLE: '1' }, false],
    [{}, { CLAUDE_CODE_SAFE_MODE: '1' }, false],
  ];
  for (const [settings, env, works] of cases) {
    box.write(PROJECT, JSON.stringify(settings));
    await delegate(setup, 'code-simple', { env });
    const seen = { onTier: first.requests.splice(0).length > 0, ok: (await doctor(box, [], env)).settings.ok };
    expect({ settings, env, ...seen }).toEqual({ settings, env, onTier: works, ok: works });
  }
}, 120_000);

test('in a terminal the report fits 80 columns and keeps each command on one line', async () => {
  const { box } = await prepared([]);
  const screen = inTerminal(box, ['doctor'], { NO_COLOR: '1' });
  expect(await screen.exitCode).toBe(0);
  await screen.shows('No failures');
  const lines = screen.output().split(/[\r\n]+/);
  expect(lines.filter((line) => line.length > 80 || line.split('`').length % 2 === 0)).toEqual([]);
});
