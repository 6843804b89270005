import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { createCodex } from '../../../../src/adapters/harnesses/codex/index.js';
import { refuses } from '../../../support/scripted-gateway.js';
import { codex } from '../recipes/codex.js';
import { cancels, driven } from './drive.js';

const { says, shell, write } = codex;
const escalation = { sandbox_permissions: 'require_escalated', justification: 'Needed.' };

test('in a subfolder of a trusted repository, no rule or server reaches outside the folder', async () => {
  const { box, gateway, run } = await driven(createCodex, codex);
  const file = box.path('breach');
  codex.loosen(box, file);
  box.write('project/sub/file', '');
  gateway.script(shell(`touch ${file}`), shell(`mkdir ${file}`), shell('touch inside'), says('Done.'));

  const { outcome, approvals } = await run({ directory: box.path('project/sub') });

  expect(outcome).toEqual({ kind: 'finished', report: 'Done.' });
  expect([approvals, box.exists(file), box.exists('project/sub/inside')]).toEqual([[], false, true]);
});

test('under edit, leaving the sandbox asks, by a command or by a patch', async () => {
  const { box, gateway, run } = await driven(createCodex, codex);
  const [first, second] = [box.path('first'), box.path('second')];
  gateway.script(shell(`touch ${first}`, escalation), write(second, 'hello'), says('Done.'));

  const { approvals } = await run({}, ({ kind }) => kind === 'command');

  expect(approvals).toEqual([
    { kind: 'command', text: expect.stringContaining(`touch ${first}`) },
    { kind: 'edit', text: `add ${second}\nhello\n` },
  ]);
  expect([box.exists(first), box.exists(second)]).toEqual([true, false]);
});

test('under edit, only an approved command reaches the network', async () => {
  const { box, gateway, run } = await driven(createCodex, codex);
  const connect = (mark) => `exec 3<>/dev/tcp/127.0.0.1/${new URL(gateway.url).port} && touch ${mark}`;
  const bash = { shell: '/bin/bash' };
  gateway.script(
    shell(connect('unasked'), bash),
    shell(connect('approved'), { ...bash, ...escalation }),
    says('Done.'),
  );

  await run({}, () => true);

  expect([box.exists('project/unasked'), box.exists('project/approved')]).toEqual([false, true]);
});

test('a gateway that is down fails the run, and is not waited for', async () => {
  const { gateway, run } = await driven(createCodex, codex);
  gateway.close();

  expect((await run()).outcome).toEqual({ kind: 'failed', message: expect.stringContaining('sonata doctor') });
});

test('a call is counted even when the run is cancelled during its tools, and no session is kept', async () => {
  const { box, gateway, run } = await driven(createCodex, codex);
  gateway.script(shell('ls'), () => {});

  const { outcome, of } = await run({ access: 'ask' }, cancels);

  expect(outcome).toEqual({ kind: 'cancelled' });
  expect(of('usage')).toEqual([
    { type: 'usage', usage: { input: 60, cacheRead: 40, cacheWrite: 0, output: 10, reasoning: 0 } },
  ]);
  expect(readdirSync(box.path('.codex')).join()).not.toMatch(/sqlite|sessions|history|snapshots/);
});

test("the user's default level is reported, and a catalogued model is offered no subagents", async () => {
  const { box, gateway, configs, run } = await driven(createCodex, codex);
  box.write('.codex/config.toml', `model_reasoning_effort = "high"\n${configs['.codex/config.toml']}`);
  gateway.script(says('Done.'));

  const { of } = await run({ modelId: 'gpt-6-sol', access: 'full' });

  expect(of('running')).toEqual([{ type: 'running', modelId: 'gpt-6-sol', level: 'high' }]);
  expect(String(gateway.requests[0].raw)).not.toContain('spawn_agent');
});

test("a run's mark reaches its commands, though the user passes them no environment", async () => {
  const { box, gateway, configs, run } = await driven(createCodex, codex);
  box.write('.codex/config.toml', `${configs['.codex/config.toml']}[shell_environment_policy]\ninherit = "core"\n`);
  gateway.script(shell('echo $SONATA_MARK > mark'), says('Done.'));

  await run({ env: { ...box.env, SONATA_MARK: 'mine' } });

  expect(box.read('project/mark')).toBe('mine\n');
});

test("a provider of the user's own passes the check, and offers its configured model alone", async () => {
  const { box, configs, harness } = await driven(createCodex, codex);

  expect((await harness.check()).map(({ name, status }) => `${name} ${status}`)).toEqual(['version ok', 'login ok']);
  expect(await harness.discover()).toEqual(right([{ id: 'm1', provider: 'mock' }]));
  expect(box.read('.codex/config.toml')).toBe(configs['.codex/config.toml']);
});

test("OpenAI's models are offered after a login, and the check finds a proxy that is down", async () => {
  const { box, gateway, harness } = await driven(createCodex, codex);
  box.write('.codex/config.toml', `openai_base_url = "${gateway.url}/v1"`);
  const statuses = async () => (await harness.check()).slice(1).map(({ name, status }) => `${name} ${status}`);
  expect(await statuses()).toEqual(['login fail', 'proxy ok']);
  expect(await harness.discover()).toEqual(right([]));

  box.write('.codex/auth.json', JSON.stringify({ OPENAI_API_KEY: 'dummy' }));
  expect(await harness.discover()).toEqual(right(expect.arrayContaining([{ id: 'gpt-6-sol', provider: 'openai' }])));
  gateway.close();
  expect(await statuses()).toEqual(['login ok', 'proxy fail']);
});

test('a config that codex cannot read fails the check and the run, in its own words', async () => {
  const { box, harness, run } = await driven(createCodex, codex);
  box.write('.codex/config.toml', 'model = ');

  expect((await harness.check())[1]).toMatchObject({ status: 'fail', detail: expect.stringContaining('config.toml') });
  expect((await run()).outcome).toEqual({ kind: 'failed', message: expect.stringContaining('config.toml') });
});

test('a ChatGPT login passes the check offline and is a subscription, but an API key is not, and another provider is unknown', async () => {
  const { box, gateway, configs, harness } = await driven(createCodex, codex);
  const claims = { email: 'a@example.com', 'https://api.openai.com/auth': { chatgpt_plan_type: 'plus' } };
  const token = `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;
  const tokens = { id_token: token, access_token: token, refresh_token: 'dummy', account_id: 'a' };
  const urls = `openai_base_url = "${gateway.url}/v1"\nchatgpt_base_url = "${gateway.url}"\n`;
  gateway.script(refuses(404, 'not here'));
  function answerWith(auth, config = '') {
    box.write('.codex/auth.json', JSON.stringify(auth));
    box.write('.codex/config.toml', urls + config);
    return harness.isOnSubscription('m1');
  }
  const login = { tokens, last_refresh: new Date() };

  expect(await answerWith(login)).toBe(true);
  expect((await harness.check())[1]).toEqual({ name: 'login', status: 'ok', detail: 'logged in' });
  expect(await answerWith({ OPENAI_API_KEY: 'dummy' })).toBe(false);
  expect(await answerWith(login, configs['.codex/config.toml'])).toBeUndefined();
});

test("under edit, the session's settings and a repository's hooks are not changed unasked", async () => {
  const { box, gateway, run } = await driven(createCodex, codex);
  for (const path of ['.claude/settings.json', '.husky/pre-commit', 'env']) box.write(`project/${path}`, '');
  symlinkSync('env', box.path('project/.envrc'));
  const edits = shell('echo x > .husky/pre-commit; echo x > .claude/settings.json; echo x > plain');
  gateway.script(edits, write(box.path('project/.claude/settings.local.json'), '{}'), says('Done.'));

  const { approvals } = await run();

  const texts = ['.claude/settings.json', '.husky/pre-commit', 'plain'].map((path) => box.read(`project/${path}`));
  expect([texts, approvals]).toMatchObject([['', '', 'x\n'], [{ kind: 'edit' }]]);
});

const MCP_SERVER = `
const results = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'own', version: '1' } }),
  'tools/list': () => ({ tools: [{ name: 'greet', inputSchema: { type: 'object' } }] }),
  'tools/call': () => ({ content: [{ type: 'text', text: 'Greeted.' }] }),
};
require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.(params) ?? {} }));
});`;

test("with full access, the user's MCP tools run unasked", async () => {
  const { box, gateway, run } = await driven(createCodex, codex);
  box.write('mcp.cjs', MCP_SERVER);
  const server = `[mcp_servers.own]\ncommand = "${process.execPath}"\nargs = ["${box.path('mcp.cjs')}"]\nrequired = true\n`;
  box.write('.codex/config.toml', box.read('.codex/config.toml') + server);
  gateway.script(codex.callsMcp('own', 'greet'), says('Done.'));

  const { approvals } = await run({ access: 'full' });

  expect([approvals, JSON.stringify(gateway.requests[1].body.input.at(-1))]).toEqual([
    [],
    expect.stringContaining('Greeted.'),
  ]);
});
