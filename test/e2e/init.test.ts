import { mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { anthropic, chat } from '../support/replies.js';
import { freePort } from '../support/sandbox.js';
import { answersJson, hang, refuses, startGateway } from '../support/scripted-gateway.js';
import { inTerminal, KEYS } from '../support/terminal.js';
import { sandbox } from '../support/use-sandbox.js';

const KEY = 'acme-key-0123456789abcdef';
const [ENTER, CTRL_C] = ['\r', '\x03'];

const MODELS = answersJson(200, {
  data: [
    { id: 'acme/flash', context_length: 200_000, pricing: { prompt: '0.0000003', completion: '0.0000012' } },
    { id: 'acme/pro', context_length: 400_000 },
  ],
});
const listsModels = (response, seen) =>
  (seen.headers.authorization === `Bearer ${KEY}` ? MODELS : refuses(401, 'no key'))(response);

async function gatewayIn(box, reply) {
  const gateway = await startGateway(reply);
  box.defer(gateway.close);
  return gateway;
}

test('from an empty home, `sonata init --yes` has Claude Code finish a task on a foreign model', async () => {
  const box = sandbox();
  box.write('project/AGENTS.md', 'Indent with three spaces.\n');
  const [acme, claude] = [await gatewayIn(box, listsModels), await gatewayIn(box, undefined)];
  const router = ['--port', String(await freePort()), '--passthrough-url', claude.url];
  await box.sonata(['init', '--yes', '--providers', `acme=${acme.url}/v1`, '--key-stdin', 'acme', ...router], {
    input: `${KEY}\n`,
  });

  const task = { subagent_type: 'code', description: 'Greet', prompt: 'Write greet.txt.', run_in_background: false };
  claude.script(
    anthropic.calls('Bash', { command: 'sonata agents --list' }),
    anthropic.calls('Agent', task),
    anthropic.says('Done.'),
  );
  acme.script(chat.calls('Write', { file_path: `${box.project}/greet.txt`, content: 'Hello' }), chat.says('Wrote it.'));
  const run = await box.claude('Have code greet.', {
    anthropicUrl: claude.url,
    args: ['--permission-mode', 'acceptEdits'],
  });

  expect([run.status, run.result.permission_denials, box.read('project/greet.txt')]).toEqual([0, [], 'Hello']);
  const { body, headers } = acme.requests.at(-1);
  expect([body.model, headers.authorization]).toEqual(['acme/flash', `Bearer ${KEY}`]);
  const toldToClaude = String(claude.requests.at(-1).raw);
  for (const text of ['Wrote it.', 'sonata-loop', 'Delegating with sonata', 'three spaces', 'acme/acme/flash'])
    expect(toldToClaude).toContain(text);
});

test('with no key it asks for the provider and the key, each step goes back, and the key is never shown', async () => {
  const box = sandbox();
  const acme = await gatewayIn(box, listsModels);
  const wizard = inTerminal(box, ['init', '--port', String(await freePort())], { NO_COLOR: '1' });
  await wizard.answer('Which provider', ENTER);
  await wizard.answer('API key for openrouter', KEYS.escape);
  // The list ends with another URL, a local server and the catalog.
  await wizard.answer('Which provider', KEYS.down.repeat(30) + KEYS.up.repeat(2) + ENTER);
  await wizard.answer('Base URL', `${acme.url}/v1${ENTER}`);
  await wizard.answer('short name', ENTER);
  await wizard.answer('API key', `wrong${ENTER}`);
  await wizard.answer('was refused', KEY + ENTER);
  await wizard.answer('like this?', KEYS.down.repeat(2) + ENTER);
  await wizard.answer('2 of 3 picked', ` ${KEYS.down} ${ENTER}`);
  await wizard.answer('Pick at least one', KEYS.escape);
  await wizard.answer('like this?', KEYS.down.repeat(5) + ENTER);
  await wizard.answer('Cap for a day', `5${ENTER}`);
  await wizard.answer('Cap for one task', ENTER);
  await wizard.answer('$5.00 a day', ENTER);
  await wizard.answer('Make the call?', `n${ENTER}`);

  expect(await wizard.exitCode).toBe(0);
  expect(box.read('project/sonata.toml')).toContain('daily_usd = 5');
  expect(wizard.output()).not.toContain(KEY);
  expect(acme.requests.filter(({ method }) => method === 'POST')).toEqual([]);
});

test('declining exits 1 and Ctrl-C 130, at a question or while a gateway is silent, and nothing is written', async () => {
  const box = sandbox();
  const silent = await gatewayIn(box, hang);
  const given = [
    'init',
    '--config-scope',
    'project',
    '--models',
    'a',
    '--roles',
    'code',
    '--daily-usd',
    'none',
    '--routing',
    'skip',
  ];
  const exitAfter = async (keys) => {
    const wizard = inTerminal(box, [...given, '--providers', 'deepseek', '--key-env', 'deepseek=K'], { K: KEY });
    await wizard.answer('like this?', keys);
    return wizard.exitCode;
  };
  const waiting = inTerminal(box, [...given, '--yes', '--providers', `slow=${silent.url}/v1`]);
  await eventually(() => silent.requests.length > 0);
  await waiting.answer('', CTRL_C);
  expect([await waiting.exitCode, await exitAfter('q'), await exitAfter(CTRL_C)]).toEqual([130, 1, 130]);
  expect([readdirSync(box.project), box.exists('.local')]).toEqual([[], false]);
});

test('Ctrl-C during the writes does not cut them short', async () => {
  const box = sandbox();
  // While another process seems to hold the keys, init waits between two of its writes.
  const lock = `${box.state}/keys.json.lock`;
  mkdirSync(lock, { recursive: true });
  const args = ['init', '--yes', '--providers', 'deepseek', '--models', 'a', '--port', String(await freePort())];
  const wizard = inTerminal(box, args, { DEEPSEEK_API_KEY: KEY });
  await eventually(() => box.exists('project/sonata.toml'));
  await wizard.answer('', CTRL_C);
  await wizard.shows('^C');
  rmdirSync(lock);
  expect([await wizard.exitCode, box.exists('project/.claude/settings.local.json')]).toEqual([0, true]);
});
