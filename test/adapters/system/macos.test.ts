// What macOS's ps and lsof print, as their manuals describe it, stands in for the programs.
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';

const spawnSync = jest.fn();
jest.unstable_mockModule('node:child_process', () => ({ spawnSync }));
const { liveProcesses } = await import('../../../src/adapters/processes/process-table.js');
const { invocationOf, listenerOn } = await import('../../../src/adapters/router-process/listener.js');

const { platform } = process;
beforeEach(() => void Object.defineProperty(process, 'platform', { value: 'darwin' }));
afterEach(() => void Object.defineProperty(process, 'platform', { value: platform }));

test('processes come from ps, without those that have exited', () => {
  spawnSync.mockReturnValue({
    stdout: '  501     1 Ss   node run.js MARK=1\n  502   501 Z    (sh)\n  503   501 S+   sleep 9\n',
  });
  expect(liveProcesses()).toEqual([
    { pid: 501, parent: 1, words: ['node', 'run.js', 'MARK=1'] },
    { pid: 503, parent: 501, words: ['sleep', '9'] },
  ]);
});

test('the listener is the one that takes a connection to 127.0.0.1', () => {
  const others = 'p7\ncother\nu501\nf3\nn[::1]:4100\np8\ncany\nu501\nf4\nn*:4100\n';
  spawnSync.mockReturnValue({ stdout: `${others}p9\ncnode\nu501\nf21\nn127.0.0.1:4100\n` });
  expect(listenerOn(4100)).toEqual({ uid: 501, pid: 9, program: 'node' });
  spawnSync.mockReturnValue({ stdout: others });
  expect(listenerOn(4100).pid).toBe(8);
  spawnSync.mockReturnValue({ stdout: '' });
  expect(listenerOn(4100)).toBeUndefined();
});

test("a router's home is read whole, with its spaces and accents", () => {
  spawnSync.mockImplementation((_program, [flags], { env }) => {
    const home = env?.LC_ALL?.endsWith('UTF-8') ? '/Users/a é' : '/Users/a M-CM-)';
    return { stdout: `node /opt/sonata.js serve${flags.includes('E') ? ` HOME=${home} TERM=xterm` : ''}\n` };
  });
  expect(invocationOf(9)).toMatchObject({ commandLine: 'node /opt/sonata.js serve', env: { HOME: '/Users/a é' } });
});
