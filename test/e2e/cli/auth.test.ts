import { statSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { inTerminal } from '../../support/terminal.js';
import { sandbox } from '../../support/use-sandbox.js';

const KEY = 'sk-0123456789abcdefghij';
const storedIn = (box) => JSON.parse(box.read(`${box.state}/keys.json`)).gateways;

test.each([`${KEY}\n`, `\uFEFF${KEY}\r\n`, `\n  "${KEY}"  \nnotes\n`])(
  'a key saved as %j is stored clean and private',
  async (input) => {
    const box = sandbox();
    expect(await box.sonata(['auth', 'add', 'acme'], { input })).not.toContain(KEY);
    expect(storedIn(box)).toEqual([{ name: 'acme', keys: [KEY] }]);
    expect([statSync(`${box.state}/keys.json`).mode & 0o777, statSync(box.state).mode & 0o777]).toEqual([0o600, 0o700]);
  },
);

test.each(['', `Bearer ${KEY}`, `ACME_API_KEY=${KEY}`, `${KEY}\u200b`])(
  '%j is refused without being repeated',
  async (input) => {
    const box = sandbox();
    const { status, stderr } = await box.run(['auth', 'add', 'acme'], { input });
    expect([status, stderr.includes(KEY), box.exists(`${box.state}/keys.json`)]).toEqual([1, false, false]);
  },
);

test('keys that are added at once are all kept, listed masked, and removed one by one', async () => {
  const box = sandbox();
  const add = (name, key) => box.sonata(['auth', 'add', name, '--append'], { input: key });
  await Promise.all([add('a-b', `${KEY}1`), add('a-b', `${KEY}2`), add('a_b', 'short'), add('__proto__', 'short')]);
  expect(await box.sonata(['auth', 'list'])).toMatch(/^__proto__ +key …\na-b +1: …hij\d, 2: …hij\d\na_b +key …\n$/);
  await box.sonata(['auth', 'remove', 'a-b', '--key', '2']);
  await box.sonata(['auth', 'remove', 'a_b']);
  expect((await box.json(['auth'])).gateways.map(({ keys }) => keys.length)).toEqual([1, 1]);
  expect((await box.run(['auth', 'remove', 'a_b'])).stderr).toContain('Did you mean "a-b"?');
});

test('a damaged key file is named and not overwritten', async () => {
  const box = sandbox();
  box.write(`${box.state}/keys.json`, `{"gateways": [${KEY}`);
  const { stderr } = await box.run(['auth', 'add', 'acme'], { input: 'new' });
  expect([/keys\.json is damaged/.test(stderr), stderr.includes('0123')]).toEqual([true, false]);
  expect(box.read(`${box.state}/keys.json`)).toContain(KEY);
});

test('a host is trusted as the origin that it names', async () => {
  const box = sandbox();
  for (const host of ['API.acme.example', 'localhost:8000', 'http://lan.example:81/v1'])
    await box.sonata(['auth', 'trust', 'acme', host]);
  await box.sonata(['auth', 'untrust', 'acme', 'https://api.acme.example:443']);
  expect((await box.json(['auth'])).gateways[0].trusted).toEqual(['http://localhost:8000', 'http://lan.example:81']);
  for (const args of [
    ['untrust', 'acme', 'typo.example'],
    ['trust', 'acme', '*.example'],
    ['trust', 'acme'],
  ])
    expect((await box.run(['auth', ...args])).status).toBe(1);
});

test('on a terminal the key is masked, and Ctrl-C stores nothing', async () => {
  const box = sandbox();
  const interrupted = inTerminal(box, ['auth', 'add', 'acme']);
  await interrupted.answer('Key for acme', '\x03');
  expect([await interrupted.exitCode, box.exists(`${box.state}/keys.json`)]).toEqual([130, false]);
  const typed = inTerminal(box, ['auth', 'add', 'acme']);
  await typed.answer('Key for acme', `${KEY}\r`);
  expect([await typed.exitCode, typed.output().includes('0123'), storedIn(box)[0].keys]).toEqual([0, false, [KEY]]);
});
