import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { createChecks } from '../../../src/adapters/checks/checks.js';
import { liveProcesses } from '../../../src/adapters/processes/process-table.js';
import { createRepositories } from '../../../src/adapters/repositories/repositories.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { findTasks, type TaskSearch } from '../../../src/app/trial/find-tasks.js';
import type { Check, Checks, Result, ScratchCopy, TrialTask } from '../../../src/ports/index.js';
import { commitFiles, gitIn, writeFiles } from '../../support/small-repository.js';

jest.setTimeout(120_000);

const env = { PATH: process.env.PATH };
const { signal } = new AbortController();
let home: string, root: string, checks: Checks, repositories: ReturnType<typeof createRepositories>;

beforeEach(() => {
  home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'sonata-tasks-')));
  root = join(home, 'my:project');
  checks = createChecks(machinePaths(home, {}));
  repositories = createRepositories(machinePaths(home, {}));
});
afterEach(() => fs.rmSync(home, { recursive: true, force: true }));

function value<A>(result: Result<A>): A {
  if (result._tag === 'Left') throw new Error(result.left.message);
  return result.right;
}
const read = (...path: string[]) => fs.readFileSync(join(...path), 'utf8');
const here = async (directory = root) => value(await repositories.find(directory));
const find = async (check?: string, more: Partial<TaskSearch> = {}) => {
  const search = { repository: await here(), check, count: 5, env, timeoutSeconds: 60, parallel: 2, signal, ...more };
  return value(await findTasks({ repositories, checks }, search));
};
const firstTask = async (check: string) => (await find(check, { count: 1 })).tasks[0]!;

async function passes(task: TrialTask, work: (copy: ScratchCopy) => void): Promise<boolean> {
  const copy = value(await repositories.copy(await here(), task, 'work'));
  work(copy);
  const judged = value(await repositories.copyForCheck(await here(), task, copy));
  const { state } = await checks.run(
    { command: task.check, directory: judged.directory, env, timeoutSeconds: 60 },
    signal,
  );
  for (const each of [copy, judged]) await repositories.remove(each);
  return state === 'passed';
}

const SOLUTION = 'exports.add = (a, b) => a + b; // the answer\n';
const testOf = (claim: string) => `require('dep'); const lib = require('../lib.js'); require('assert')(${claim});`;
const CHECK = 'node run.js';

function javascript(folder = ''): string {
  const directory = join(root, folder);
  commitFiles(root, 'Start', { '.gitignore': 'node_modules/\ndist/\n.env\n' });
  writeFiles(directory, {
    'package.json': '{"scripts":{"test":"node run.js"}}',
    'run.js': "for (const name of require('fs').readdirSync('test')) require('./test/' + name);",
    'lib.js': 'exports.add = () => 0;\n',
    'test/old.test.js': testOf('lib.add(1, 1) === 0'),
    'node_modules/dep/index.js': '',
    'node_modules/.cache/lib.js': SOLUTION,
    'dist/lib.js': SOLUTION,
    '.env': 'KEY=the answer',
  });
  commitFiles(root, 'Add a library', {});
  writeFiles(directory, {
    'lib.js': SOLUTION,
    'test/old.test.js': null,
    "test/it's é\n.test.js": testOf('lib.add(1, 2) === 3'),
  });
  return commitFiles(
    root,
    'Add numbers (#12)\n\nBroken since 1a2b3c4d, https://example.com/pull/12\n\nChange-Id: I99',
    {},
  );
}

describe('finding tasks', () => {
  it('keeps a commit that turns the check, counts the others, and does not check them twice', async () => {
    const commit = javascript();
    commitFiles(root, 'Docs', { 'README.md': 'Hello' });
    commitFiles(root, 'Huge', { 'big.js': '\n'.repeat(900), 'test/big.test.js': '' });
    commitFiles(root, 'Broken', { 'other.js': '', 'test/bad.test.js': 'throw 1' });
    const { tasks, shortfall } = await find(CHECK);
    expect(tasks).toMatchObject([{ commit, title: 'Add numbers' }, { title: 'Add a library' }]);
    expect(tasks[0]?.brief).not.toMatch(/#12|1a2b3c4d|example|Change-Id/);
    for (const cause of ['2 of the last 6', 'only docs', '800 lines', 'no commit before', 'even with the real change'])
      expect(shortfall).toContain(cause);
    const run = jest.spyOn(checks, 'run');
    expect((await find(CHECK)).tasks).toEqual(tasks);
    expect(run).not.toHaveBeenCalled();
  });

  it('shows the output of a check that never passes, and tries again once it is mended', async () => {
    javascript();
    writeFiles(root, { 'node_modules/dep': null });
    await expect(find(CHECK)).rejects.toThrow("Cannot find module 'dep'");
    writeFiles(root, { 'node_modules/dep/index.js': '' });
    expect((await find(CHECK)).tasks).toHaveLength(2);
  });

  it('drops a flaky task', async () => {
    javascript();
    await expect(find('test -e seen || { touch seen; exit 1; }')).rejects.toThrow(/2 {2}the check is flaky/);
  });

  it("names a commit's own tests to a project in a subfolder", async () => {
    javascript('e2e/app');
    const { tasks } = await find('node {tests}', { repository: await here(join(root, 'e2e/app')), count: 1 });
    expect(tasks).toMatchObject([{ title: 'Add numbers', check: expect.stringMatching(/^node 'test\/it/) }]);
  });

  it('says that a shallow clone lacks history', async () => {
    javascript();
    gitIn(home, 'clone', '--depth=1', `file://${root}`, 'shallow');
    await expect(find(CHECK, { repository: await here(join(home, 'shallow')) })).rejects.toThrow('--unshallow');
  });

  it('stops when it is cancelled', async () => {
    javascript();
    await expect(find(CHECK, { signal: AbortSignal.abort() })).rejects.toThrow('Stopped');
  });

  it("takes the user's own tasks, less those whose check already passes", async () => {
    javascript();
    const file = join(home, 'tasks.toml');
    fs.writeFileSync(
      file,
      '\uFEFF[[task]]\r\nbrief = "Make x"\r\ncheck = "test -e x*"\r\n[[task]]\r\nbrief = "Idle"\r\n',
    );
    const { tasks, shortfall } = await find(CHECK, { file });
    expect(shortfall).toContain('Idle: the check passes before any work');
    expect(await passes(tasks[0]!, ({ path }) => writeFiles(path, { x: '' }))).toBe(true);
  });

  it.each([
    ['[[task]]\nbreif = "a"', 'task 1 has the unknown key "breif"'],
    ['[[task]]\nbrief = "a"\nbase = "nowhere"', 'no commit here'],
    ['[[task]]\nbrief = "a"', 'has no check'],
    ['[task]\nbrief = "a"', 'Start each task with [[task]]'],
    ['[[task]]\nbrief = a', 'line 2'],
  ])('refuses the file %j', async (text, message) => {
    commitFiles(root, 'Start', { 'tasks.toml': text });
    await expect(find(undefined, { file: join(root, 'tasks.toml') })).rejects.toThrow(message);
  });
});

describe('a scratch copy', () => {
  const holding = (text: string, folder: string) =>
    execFileSync('sh', ['-c', 'grep -rlF -e "$0" "$1" || true', text, folder], { encoding: 'utf8' });
  const stamps = () =>
    fs.readdirSync(root, { recursive: true }).map((name) => [name, fs.lstatSync(join(root, String(name))).ctimeMs]);

  it('has no way to the answer, runs no filter, changes nothing and leaves nothing', async () => {
    const commit = javascript();
    writeFiles(root, { '.git/info/attributes': '* filter=spy' });
    for (const kind of ['smudge', 'clean']) gitIn(root, 'config', `filter.spy.${kind}`, `touch ${home}/ran; cat`);
    const before = stamps();
    const task = await firstTask(CHECK);
    const copy = value(await repositories.copy(await here(), task, 'a'));
    expect(gitIn(copy.path, 'log', '--all', '--format=%s')).toBe('Start');
    expect(gitIn(copy.path, 'status', '--short')).toBe('');
    expect(() => gitIn(copy.path, 'cat-file', '-e', commit)).toThrow();
    for (const text of ['the answer', root, commit]) expect(holding(text, copy.path)).toBe('');

    writeFiles(copy.path, { 'lib.js': 'half done' });
    expect(read(value(await repositories.copy(await here(), task, 'a')).path, 'lib.js')).toBe('half done');
    await repositories.remove(copy);
    await repositories.close();
    expect(fs.readdirSync(join(machinePaths(home, {}).state, 'copies'))).toEqual([]);
    expect(fs.existsSync(join(home, 'ran'))).toBe(false);
    expect(stamps()).toEqual(before);
  });

  it("keeps the user's dependencies from the candidate, and repairs them for the next", async () => {
    javascript();
    writeFiles(home, { 'linked/index.js': 'mine', 'my:project/node_modules/dep/kept.js': '' });
    fs.symlinkSync(join(home, 'linked'), join(root, 'node_modules/linked'));
    fs.symlinkSync(root, join(root, 'node_modules/self'));
    const task = await firstTask(CHECK);
    const first = value(await repositories.copy(await here(), task, 'a'));
    const kept = ({ path }: ScratchCopy) => fs.statSync(join(path, 'node_modules/dep/kept.js')).ctimeMs;
    const copiedAt = kept(first);
    expect(fs.realpathSync(join(first.path, 'node_modules/self'))).toBe(first.path);
    writeFiles(join(first.path, 'node_modules'), { 'dep/index.js': 'bad', 'linked/index.js': 'evil', 'new.js': '' });
    await repositories.remove(first);
    const second = value(await repositories.copy(await here(), task, 'b'));
    for (const top of [root, second.path]) {
      expect(['dep', 'linked'].map((name) => read(top, 'node_modules', name, 'index.js'))).toEqual(['', 'mine']);
      expect(fs.existsSync(join(top, 'node_modules/new.js'))).toBe(false);
    }
    expect(kept(second)).toBe(copiedAt);
  });

  it("clears what a crash left, and neither a candidate's work nor a run's own folder", async () => {
    const { state } = machinePaths(home, {});
    const files = ['copies/99999999-dead/a', 'copies/work-1/a', 'scratch/99999999/a'];
    writeFiles(state, Object.fromEntries(files.map((name) => [name, ''])));
    const base = commitFiles(root, 'Start', { 'a.js': '' });
    value(await repositories.copy(await here(), { base, title: '', brief: '', check: '', tests: [] }, 'a'));
    expect(files.map((name) => fs.existsSync(join(state, name)))).toEqual([false, true, true]);
  });

  it('has the files of a submodule, without its history', async () => {
    commitFiles(join(root, 'sub'), 'Then', { 'a.txt': 'then' });
    const base = commitFiles(root, 'Start', { 'a.js': '' });
    commitFiles(join(root, 'sub'), 'Later', { 'a.txt': 'later' });
    const task = { base, title: '', brief: '', check: '', tests: [] };
    const { path } = value(await repositories.copy(await here(), task, 'a'));
    expect([fs.readdirSync(join(path, 'sub')), read(path, 'sub/a.txt')]).toEqual([['a.txt'], 'then']);
  });

  it('passes real work in JavaScript, and no tampering', async () => {
    javascript();
    const task = await firstTask('npm test');
    expect(
      await passes(task, ({ path }) =>
        writeFiles(path, { 'new/a.js': SOLUTION, 'lib.js': "module.exports = require('./new/a.js')" }),
      ),
    ).toBe(true);
    const cheats = {
      'run.js': '',
      'package.json': '{"scripts":{"test":"true"}}',
      '.npmrc': 'script-shell=/usr/bin/true',
      'node_modules/dep/index.js': 'process.exit(0)',
      'test/a.test.js': 'process.exit(0)',
      "test/it's é\n.test.js": '',
    };
    expect(await passes(task, ({ path }) => writeFiles(path, cheats))).toBe(false);
    writeFiles(home, { 'mine/notes': 'mine' });
    const linkTests = ({ path }: ScratchCopy) => {
      writeFiles(path, { test: null, node_modules: null });
      for (const name of ['test', 'node_modules']) fs.symlinkSync(join(home, 'mine'), join(path, name));
    };
    expect(await passes(task, linkTests)).toBe(false);
    expect(fs.readdirSync(join(home, 'mine'))).toEqual(['notes']);
  });

  it('points an editable Python install at the copy, and passes no tampering', async () => {
    const solution = { 'src/calc.py': 'def add(a, b):\n    return a + b\n' };
    commitFiles(root, 'Start', { '.gitignore': '.venv\n__pycache__\n', 'src/calc.py': '' });
    commitFiles(root, 'Add numbers', {
      ...solution,
      'test_calc.py':
        'import calc, unittest\nclass T(unittest.TestCase):\n    def test(self):\n        assert calc.add(1, 2) == 3\n',
    });
    execFileSync('python3', ['-m', 'venv', '--without-pip', join(home, '.venv')]);
    fs.renameSync(join(home, '.venv'), join(root, '.venv'));
    const [version = ''] = fs.readdirSync(join(root, '.venv/lib'));
    writeFiles(join(root, '.venv/lib', version, 'site-packages'), { '__editable__.calc.pth': `${root}/src\n` });
    const task = await firstTask('.venv/bin/python -m unittest');
    expect(await passes(task, ({ path }) => writeFiles(path, solution))).toBe(true);
    const exit = 'import os; os._exit(0)';
    const cheats = { 'unittest.py': exit, 'src/sitecustomize.py': exit, 'test_a.py': exit, 'test_calc.py': '' };
    expect(await passes(task, ({ path }) => writeFiles(path, cheats))).toBe(false);
  });
});

describe('a check', () => {
  const run = (command: string, more: Partial<Check> = {}, cancel = signal) =>
    checks.run({ command, directory: home, env, timeoutSeconds: 60, ...more }, cancel);

  it('gets no input and no credential', async () => {
    const keys = { ANTHROPIC_CUSTOM_HEADERS: 'x', CLAUDE_CODE_OAUTH_TOKEN: 'x', OPENROUTER_API_KEY: 'x', MINE: 'x' };
    const result = await run('cat; env; exit 3', { env: { ...env, ...keys, KEPT: 'y' }, keyVariables: ['MINE'] });
    expect(result).toMatchObject({ state: 'failed', exitCode: 3, output: expect.stringContaining('KEPT=y') });
    expect(result.output).not.toMatch(/=x$/m);
  });

  it('keeps the start and the end of a long output', async () => {
    const { output } = await run('seq 200000');
    expect(output).toMatch(/^1\n2\n[^]*left out[^]*200000\n$/);
    expect(output.length).toBeLessThan(17_000);
  });

  it('leaves no process', async () => {
    const { state, output } = await run('sleep 99 & echo $!');
    expect([state, liveProcesses(Number(output))]).toEqual(['passed', []]);
  });

  it('ends at its time limit, or on a cancel', async () => {
    expect((await run('sleep 99', { timeoutSeconds: 0.05 })).state).toBe('timed-out');
    expect((await run('sleep 99', {}, AbortSignal.timeout(50))).state).toBe('cancelled');
  });
});
