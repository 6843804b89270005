import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { keyCommands } from '../../../src/adapters/credentials/key-commands.js';
import { chat } from '../../support/replies.js';
import { routed } from '../../support/routed.js';
import { refuses } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const shell = (script) => ['sh', '-c', script];
/** Prints a new key each time. */
const COUNTING = shell('echo >> runs; echo "hunter2-token-$(wc -l < runs | tr -d " ")"');

test('calls that come together share one run, and so do their refusals', async () => {
  const box = sandbox();
  const keyFrom = keyCommands(box.home, box.env);
  const together = async (refused = undefined) =>
    (await Promise.all([1, 2, 3].map(() => keyFrom(COUNTING, refused)))).map(({ right }) => right.at(-1)).join('');
  expect([await together(), await together('hunter2-token-1'), await together('hunter2-token-1')]).toEqual([
    '111',
    '222',
    '222',
  ]);
});

test.each([
  [shell('echo hunter2; echo hunter2 >&2; exit 3'), /exited with status 3/],
  [shell('echo hunter2; echo more'), /the key alone/],
  [shell('echo \'"hunter2"\''), /the key alone/],
  [shell('true'), /printed nothing/],
  [shell('yes hunter2'), /printed more than/],
  [['echo hunter2'], /no program on the PATH/],
])('%j fails without its output', async (command, message) => {
  const box = sandbox();
  const { left } = await keyCommands(box.home, box.env)(command);
  expect(left.message).toMatch(message);
  expect(left.message).not.toContain('hunter2');
});

test('a command that never ends is given up, and one that failed is run again', async () => {
  const box = sandbox();
  expect((await keyCommands(box.home, box.env, 50)(shell('sleep 600'))).left.kind).toBe('busy');
  const [keyFrom, command] = [keyCommands(box.home, box.env), ['cat', 'key']];
  expect((await keyFrom(command))._tag).toBe('Left');
  box.write('key', 'a-key\r\n');
  expect((await keyFrom(command)).right).toBe('a-key');
});

test('the router renews a key, and no secret reaches a reply, a report, its log or its files', async () => {
  const box = sandbox();
  const gateway = `api_key_command = ${JSON.stringify(COUNTING)}\nheaders = { X-Pass = "hunter2-header" }`;
  const { first, ask, router } = await routed(box, { first: { gateway } }, '[budget]\ndaily_usd = 5');
  box.write(box.machineConfig, box.read(box.machineConfig).replace('/v1"', '/v1?code=hunter2-query"'));
  first.script(refuses(401, 'expired'), chat.says('ok'));
  expect((await ask()).text).toBe('ok');
  expect(first.requests.at(-1)).toMatchObject({
    url: '/v1/chat/completions?code=hunter2-query',
    headers: { authorization: 'Bearer hunter2-token-2', 'x-pass': 'hunter2-header' },
  });

  first.script((response, { url, headers }) => refuses(401, `no: ${url} ${JSON.stringify(headers)}`)(response));
  const shown = [(await ask()).error];
  for (const command of ['status', 'usage', 'doctor --live', 'agents --json', 'auth list'])
    shown.push(JSON.stringify(await box.run(command.split(' '))));
  const files = readdirSync(box.state, { recursive: true, encoding: 'utf8' }).map((name) => join(box.state, name));
  const stored = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
  expect(shown[0]).toContain('[key]');
  expect([...shown, router.log(), ...stored].filter((text) => text.includes('hunter2'))).toEqual([]);
});
