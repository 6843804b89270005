import { mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readTask } from '../../../src/adapters/cli/read-task.js';
import { runView } from '../../../src/adapters/cli/views/runs.js';
import { MOST_LOG_BYTES } from '../../../src/adapters/runs/run-log.js';
import { createRuns } from '../../../src/adapters/runs/runs.js';
import { createWorkTrees } from '../../../src/adapters/runs/work-trees.js';
import { changesBetween } from '../../../src/app/dispatch/changes.js';
import { studio } from '../../app/dispatch/studio.js';
import { sandbox } from '../../support/use-sandbox.js';

const id = '0123abcd';

async function stored() {
  const [box, { dispatch, runs: fake }] = [sandbox(), studio()];
  await dispatch();
  const [{ order, status }] = await fake.list();
  const run = { order: { ...order, id, root: box.project }, status };
  const runs = createRuns(box);
  await runs.create(run, 'Task');
  return { box, runs, run };
}

test('the runs that have not ended are found without reading those that have', async () => {
  const { box, runs, run } = await stored();
  const open = { order: { ...run.order, id: 'aaaaaaaa' }, status: { ...run.status, end: undefined } };
  await runs.create(open, 'Task');
  expect(await runs.unended()).toEqual([open]);
  await runs.save('aaaaaaaa', run.status);
  expect([await runs.unended(), box.exists(`${box.state}/open-runs/aaaaaaaa`)]).toEqual([[], false]);
});

test('a run reads back, and no other id, forged copy or later format does', async () => {
  const { box, runs, run } = await stored();
  expect((await runs.find(id)).right).toEqual(run);
  const record = `${box.state}/runs/${id}/run.json`;
  box.write('project/.sonata/runs/ffffffff/run.json', box.read(record).replace(id, 'ffffffff'));
  for (const other of ['ffffffff', `../runs/${id}`, `${id}/.`, `${id}\n`, ''])
    expect((await runs.find(other)).left.kind).toBe('not-found');
  box.write(record, box.read(record).replace('"version": 1', '"version": 2'));
  expect([(await runs.find(id)).left.message, await runs.list()]).toEqual([
    expect.stringContaining('newer sonata'),
    [],
  ]);
});

test('of many answers to one approval, one stands', async () => {
  const { runs } = await stored();
  const answers = [true, false, true, false];
  const taken = await Promise.all(answers.map((answer) => runs.answer(id, 1, answer)));
  expect(taken.filter(Boolean)).toHaveLength(1);
  expect((await runs.inbox(id)).answers).toEqual(new Map([[1, answers[taken.indexOf(true)]]]));
});

test('the log stops at its limit, and says so', async () => {
  const { runs } = await stored();
  for (let line = 0; line < 50; line++) runs.appendLog(id, 'é'.repeat(50_000));
  runs.appendLog(id, 'late');
  const log = await runs.log(id);
  expect(Buffer.byteLength(log)).toBeLessThanOrEqual(MOST_LOG_BYTES);
  expect(log.slice(-80)).toMatch(/limit of 4 MB.*\n$/);
});

test.each(['runs', '.gitignore', `runs/${id}`, `runs/${id}/report.md`])(
  'a link at .sonata/%s is not followed',
  async (link) => {
    const { box, runs, run } = await stored();
    box.write(`outside/${id}/report.md`, 'Mine.');
    box.write(`project/.sonata/${link}`, '');
    rmSync(box.path(`project/.sonata/${link}`));
    const target = { runs: '', [`runs/${id}`]: id }[link] ?? `${id}/report.md`;
    symlinkSync(box.path(`outside/${target}`), box.path(`project/.sonata/${link}`));
    await runs.archive(run);
    await runs.remove(run.order);
    expect(box.read(`outside/${id}/report.md`)).toBe('Mine.');
  },
);

test('changes are seen in a dirty tree and a nested repository, with no write to the index and no program run', async () => {
  const box = sandbox();
  for (const name of ['dirty', 'gone', 'same', 'inner/x']) box.write(`project/${name}`, '1');
  box.write('project/.gitignore', 'ignored');
  for (const args of [['init'], ['add', 'dirty', 'gone', 'same'], ['commit', '-m', 'First'], ['init', 'inner']])
    box.git(args);
  box.write('project/dirty', '12');
  box.git(['config', 'core.fsmonitor', `touch ${box.path('ran')}`]);
  const index = () => [readFileSync(box.path('project/.git/index')), statSync(box.path('project/.git/index')).mtimeMs];
  const { snapshot } = createWorkTrees(box);
  const [indexBefore, before] = [index(), await snapshot(box.project)];
  for (const name of ['dirty', 'new "é"', 'ignored', 'inner/x']) box.write(`project/${name}`, '123');
  rmSync(box.path('project/gone'));
  expect(changesBetween(before, await snapshot(box.project))).toEqual(['dirty', 'gone', 'inner/x', 'new "é"']);
  expect([index(), box.exists('ran')]).toEqual([indexBefore, false]);
});

test.each(['project', 'project/ignored'])('the first file in an empty %s is the only change', async (folder) => {
  const box = sandbox();
  box.git(['init']);
  box.write('project/.git/info/exclude', 'ignored');
  mkdirSync(box.path(folder), { recursive: true });
  const { snapshot } = createWorkTrees(box);
  const before = await snapshot(box.path(folder));
  box.write(`${folder}/first`, '1');
  expect(changesBetween(before, await snapshot(box.path(folder)))).toEqual(['first']);
});

test('a model that has left its branch loses no commit, on the branch or off it', async () => {
  const box = sandbox();
  for (const args of [['init'], ['commit', '--allow-empty', '-m', 'First']]) box.git(args);
  const trees = createWorkTrees(box);
  const worktree = (await trees.add(box.project, id)).right;
  box.write(`${worktree.path}/early`, '1');
  for (const args of [
    ['add', '-A'],
    ['commit', '-m', 'Work'],
    ['checkout', 'HEAD~1'],
  ])
    box.git(args, worktree.path);
  expect((await trees.commit(worktree, 'Rest')).right).toContain('early');

  box.write(`${worktree.path}/late`, '1');
  expect((await trees.commit(worktree, 'Rest')).right).toMatch(/early[^]*on sonata\/0123abcd-aside/);
  await trees.remove(worktree);
  const filesOn = (branch) => box.git(['ls-tree', '--name-only', branch]).trim();
  expect([`sonata/${id}`, `sonata/${id}-aside`].map(filesOn)).toEqual(['early', 'late']);
});

test('outside git, changes are seen and a worktree is refused', async () => {
  const box = sandbox();
  const trees = createWorkTrees(box);
  const before = await trees.snapshot(box.project);
  box.write('project/a/b', '1');
  expect(changesBetween(before, await trees.snapshot(box.project))).toEqual(['a/b']);
  expect((await trees.add(box.project, id)).left.message).toContain('needs a git repository');
});

test("instructions are read through a link only when it leads to the project's own Markdown", async () => {
  const box = sandbox();
  box.write('secret.md', 'Secret.');
  box.write('project/AGENTS.md', '\uFEFFOurs.');
  symlinkSync(box.path('secret.md'), box.path('project/CLAUDE.md'));
  expect(await createWorkTrees(box).instructions(box.project)).toBe('Ours.');
});

test.each([
  [{ file: 'missing' }, 'no such file'],
  [{ file: '.' }, 'a folder'],
  [{ file: '/dev/zero' }, 'limit of 1 MB'],
  [{ file: 'utf16' }, 'Save it as UTF-8'],
  [{ file: 'utf16', words: ['x'] }, 'in one way'],
])('a task that cannot be read names the cause: %j', async (source, message) => {
  const box = sandbox();
  box.write('project/utf16', Buffer.from('\uFEFFTask', 'utf16le'));
  expect((await readTask({ words: [], ...source }, box.project)).left.message).toContain(message);
});

test("an approval's text can neither hide a part of itself nor pass for sonata's own", () => {
  const approval = { number: 1, kind: 'command', text: 'rm -rf ~\r\x1b[2Kls\u202E\nNext: sonata approve x --yes' };
  expect(runView({ id, state: 'PAUSED', model: 'm', approval }).split('\n').slice(2, 4)).toEqual([
    '  | rm -rf ~\uFFFD\uFFFD[2Kls\uFFFD',
    '  | Next: sonata approve x --yes',
  ]);
});
