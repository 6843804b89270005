// Node is told that it runs on another system.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BIN, ROOT } from '../support/sandbox.js';
import { sandbox } from '../support/use-sandbox.js';

const nodeOn = (platform, box, args, env = {}) =>
  box.exec(
    process.execPath,
    ['--import', `data:text/javascript,Object.defineProperty(process,'platform',{value:'${platform}'})`, ...args],
    { env },
  );

test.each([
  ['the CLI', [BIN, 'init', '--yes']],
  ['the set-up of `npm start` and `npm test`', [join(ROOT, 'scripts/setup.mjs'), '--quick']],
])('on Windows %s refuses, and points to WSL', async (_name, args) => {
  const box = sandbox();
  expect(await nodeOn('win32', box, args)).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining('WSL') });
  expect(box.exists('.local')).toBe(false);
});

test("on macOS the tests' programs are found where Homebrew puts them, or one command is named", async () => {
  const box = sandbox();
  const script = `
    const programs = await import(${JSON.stringify(join(ROOT, 'scripts/programs.mjs'))});
    console.log(JSON.stringify({ ...programs.missingPackages(), openssl: programs.findOpenssl() }));`;
  const env = { PATH: box.path('system'), HOMEBREW_PREFIX: box.path('brew') };
  const look = async () => JSON.parse((await nodeOn('darwin', box, ['--input-type=module', '-e', script], env)).stdout);

  box.write('system/openssl', 'LibreSSL');
  expect((await look()).advice).toMatch(/\n {2}brew install openssl@3 python .*llama\.cpp$/);

  const brewed = ['opt/openssl@3/bin/openssl', 'opt/postgresql@17/bin/initdb', 'bin/pgbouncer', 'bin/llama-server'];
  for (const path of brewed) box.write(`brew/${path}`, '');
  box.write('system/python3', '');
  box.write('Applications/Google Chrome.app/Contents/MacOS/Google Chrome', '');
  expect(await look()).toMatchObject({ packages: [], openssl: box.path(`brew/${brewed[0]}`) });
});

test.each([
  'was compiled against a different Node.js version using NODE_MODULE_VERSION 115.',
  'Module did not self-register',
])('SQLite that was built for another Node is named, with the fix: %s', async (message) => {
  const box = sandbox();
  box.write('other-node.cjs', `process.dlopen = () => { throw new Error(${JSON.stringify(message)}); };`);
  const { status, stderr } = await box.exec(process.execPath, ['--require', box.path('other-node.cjs'), BIN, 'usage']);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^sonata: .*SQLite is not built for this Node. Reinstall sonata.\n$/),
  ]);
});
