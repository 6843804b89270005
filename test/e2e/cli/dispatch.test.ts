import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { liveProcesses } from '../../../src/adapters/processes/process-table.js';
import { eventually } from '../../support/eventually.js';
import { linuxOnly } from '../../support/linux-only.js';
import { BIN } from '../../support/sandbox.js';
import { FULL, isAlive, scripted } from '../../support/scripted-harness.js';

function inGit(box) {
  box.write('project/kept.txt', 'one\n');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) box.git(args);
  return box;
}

test('a run outlives its command, gets its task as text, and leaves a report that git ignores', async () => {
  const box = inGit(scripted({ m: 'printf %s "$PROMPT" > prompt.txt; echo Done.' }));
  const task = '$(touch hacked) `touch hacked` "ü"';
  const started = await box.sonata(['run', '--model', 'm', '--task-stdin', ...FULL], { input: `\uFEFF${task}\r\n` });
  const [, id] = /^RUNNING model=m id=(\w+)\nNext: sonata wait \1\n$/.exec(started);

  const done = await box.sonata(['wait', id]);
  expect(done).toMatch(
    new RegExp(`^DONE model=m id=${id}\n[^]*\\[changed: prompt.txt]\nDone.\n— sonata ${id}: code on m`),
  );
  expect(box.read('project/prompt.txt').endsWith(`## Task\n\n${task}`)).toBe(true);
  expect(done).toContain(box.read(`project/.sonata/runs/${id}/report.md`));
  expect(box.git(['status', '--porcelain'])).toBe('?? prompt.txt\n');
  expect(await box.sonata(['log', id])).toBe('== m via scripted\nDone.\n');
  expect(await box.json(['runs'])).toMatchObject([{ id, state: 'DONE', degraded: false, unchanged: false }]);
  expect((await box.run(['verify', id, '--model', 'other'])).status).toBe(1);
  expect(await box.json(['gc', '--days', '0'])).toEqual({ runs: [id], worktrees: [] });
  expect([readdirSync(box.path('project/.sonata/runs')), readdirSync(`${box.state}/runs`)]).toEqual([[], []]);
});

test('a candidate that one run found down is passed over by the next, unless the record is damaged', async () => {
  const box = scripted({ dead: 'echo >> "$HOME/tries"; kill $PPID', well: 'echo Done.' });
  const dispatch = () => box.sonata(['dispatch', '--tier', 'code-simple', ...FULL, 'x']);
  box.write(`${box.state}/dispatch-cool-downs.json`, '{"version":');
  expect(await dispatch()).toContain('[dead via scripted failed');
  expect(await dispatch()).toContain('[dead via scripted passed over: cooling');
  expect(box.read('tries')).toBe('\n');
});

/** One process leaves its group and its parent, one ignores SIGTERM, and one clears its environment. */
const STRAYS = `
node -e 'const c = require("child_process").spawn("sleep", ["300"], { detached: true, stdio: "ignore" }); c.unref(); console.log(c.pid)' > pids.draft
sh -c 'trap "" TERM; while :; do sleep 1; done' & echo $! >> pids.draft
env -i sleep 300 & echo $! >> pids.draft
echo $$ >> pids.draft; mv pids.draft pids; wait`;

const strayTest = linuxOnly('macOS hides the environment of `sleep`, by which a stray process is found');

async function withStrays(toml = '') {
  const box = scripted({ m: STRAYS }, toml);
  const { id } = await box.json(['run', '--model', 'm', ...FULL, 'x']);
  await eventually(() => box.exists('project/pids'));
  const supervisor = Number(box.read(`${box.state}/runs/${id}/supervisor.pid`));
  return { box, id, supervisor, pids: [supervisor, ...box.read('project/pids').trim().split('\n')] };
}

strayTest('cancel leaves no process behind', async () => {
  const { box, id, pids } = await withStrays();
  expect(pids.filter(isAlive)).toHaveLength(5);
  expect(await box.sonata(['cancel', id])).toMatch(/^CANCELLED .*\n\[cancelled]\n.*\n\[left half changed: pids]/);
  expect(pids.slice(1).filter(isAlive)).toEqual([]);
  await eventually(() => !isAlive(pids[0]));
});

strayTest('a supervisor whose state folder is deleted ends, with all that it started', async () => {
  const { box, pids } = await withStrays();
  rmSync(box.state, { recursive: true, maxRetries: 5 });
  await eventually(() => !pids.some(isAlive));
});

strayTest('a killed supervisor takes its processes with it, and its run ends with no command looking', async () => {
  const { box, id, supervisor, pids } = await withStrays();
  process.kill(-supervisor, 'SIGKILL');
  await eventually(() => box.exists(`project/.sonata/runs/${id}/report.md`));
  expect(pids.filter(isAlive)).toEqual([]);
  expect(await box.run(['wait', id])).toMatchObject({ status: 1, stdout: expect.stringContaining('supervisor died') });
});

test('a run goes on when the command that waits for it is killed with all below it', async () => {
  const box = scripted({ m: 'touch began; until [ -f go ]; do sleep 0.05; done; echo Done.' });
  const { child, closed } = box.spawn(process.execPath, [BIN, 'dispatch', '--model', 'm', ...FULL, 'x']);
  await eventually(() => box.exists('project/began'));
  expect(liveProcesses().filter(({ parent }) => parent === child.pid)).toEqual([]);
  child.kill('SIGKILL');
  await closed;
  box.write('project/go', '');
  const [{ id }] = await box.json(['runs']);
  expect((await box.json(['wait', id])).state).toBe('DONE');
});

test('only DONE exits with 0, and a run outlives a hang-up and a command that cannot see its process', async () => {
  const box = scripted({ m: 'touch began; until [ -f go ]; do sleep 0.05; done; echo Done.' });
  const { status, stdout } = await box.run(['dispatch', '--model', 'm', '--wait', '0', '--json', ...FULL, 'x']);
  const { id } = JSON.parse(stdout);
  await eventually(() => box.exists('project/began'));
  const pidFile = `${box.state}/runs/${id}/supervisor.pid`;
  process.kill(Number(box.read(pidFile)), 'SIGHUP');
  box.write(pidFile, String(2 ** 22 + 1));
  const statusOf = async (command) => (await box.run([command, id, '--wait', '0'])).status;
  expect([status, await statusOf('wait'), await statusOf('tail')]).toEqual([4, 4, 0]);
  box.write('project/go', '');
  expect(await box.run(['wait', id])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^DONE/) });
});

test('a run folder with no lease and no count of its silence opens, and is ended', async () => {
  const box = scripted({ m: 'echo Done.' });
  const { id } = await box.json(['dispatch', '--model', 'm', ...FULL, 'x']);
  const folder = `${box.state}/runs/${id}`;
  await eventually(() => !isAlive(box.read(`${folder}/supervisor.pid`)));
  const status = { model: 'm', harness: 'scripted', activeAt: 1, approvals: [], attempts: [] };
  box.write(`${folder}/run.json`, JSON.stringify({ ...JSON.parse(box.read(`${folder}/run.json`)), status }));
  rmSync(`${folder}/lease`);
  expect(await box.json(['runs'])).toMatchObject([{ id, state: 'FAILED' }]);
});

test('a config that a run swaps for a link is put back, and the linked file is left alone', async () => {
  const box = scripted({ m: 'ln -sf "$PWD/other" "$HOME/.config/sonata/sonata.toml"; echo Done.' });
  const before = box.read(box.machineConfig);
  box.write('project/other', `${before}# other\n`);
  const { stdout } = await box.run(['dispatch', '--model', 'm', '--json', ...FULL, 'x']);
  const { id } = JSON.parse(stdout);
  await box.sonata(['approve', id, '--no']);
  expect(await box.sonata(['wait', id])).toContain('[config put back');
  expect([box.read(box.machineConfig), box.read('project/other')]).toEqual([before, `${before}# other\n`]);
});

test('--worktree commits to a branch of its own, and gc keeps that branch', async () => {
  const box = inGit(scripted({ edit: 'echo two >> kept.txt; echo x > new.txt; echo Done.', idle: 'echo Nothing.' }));
  const [edit, idle] = await Promise.all(
    ['edit', 'idle'].map((model) => box.json(['dispatch', '--model', model, '--worktree', ...FULL, 'Add two'])),
  );
  expect(edit.report).toContain('2 files changed, 2 insertions(+)');
  expect(idle.report).toContain('[no worktree change');
  expect([box.read('project/kept.txt'), box.git(['status', '--porcelain'])]).toEqual(['one\n', '']);
  expect((await box.json(['gc'])).worktrees.sort()).toEqual([edit.worktree, idle.worktree].sort());
  expect(box.git(['branch', '--list', 'sonata/*']).trim()).toBe(`sonata/${edit.id}`);
  box.git(['merge', edit.branch]);
  expect(box.read('project/kept.txt')).toBe('one\ntwo\n');
});

test('a .sonata that is a link is not followed', async () => {
  const box = scripted({ m: 'echo Done.' });
  mkdirSync(box.path('elsewhere'));
  symlinkSync(box.path('elsewhere'), box.path('project/.sonata'));
  expect(await box.json(['dispatch', '--model', 'm', ...FULL, 'x'])).toMatchObject({ state: 'DONE', unchanged: true });
  expect(readdirSync(box.path('elsewhere'))).toEqual([]);
});
