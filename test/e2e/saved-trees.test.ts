import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { createSavedTrees } from '../../src/adapters/checks/saved-trees.js';
import { sandbox } from '../support/use-sandbox.js';

function repository() {
  const box = sandbox();
  mkdirSync(box.state, { recursive: true });
  box.git(['init']);
  box.write('project/a', 'one\n');
  const commit = () => [box.git(['add', '.']), box.git(['commit', '-m', 'Work'])];
  const save = async () => (await createSavedTrees(box).save(box.project, '0123abcd')).right;
  return { box, commit, save };
}

test('a repository with no commit yet has none again', async () => {
  const { box, commit, save } = repository();
  const saved = await save();
  commit();
  expect((await saved.restore()).right.branches).toEqual(['sonata/0123abcd-try-1']);
  expect(box.git(['status', '--porcelain'])).toBe('?? a\n');
});

test('a detached HEAD comes back, and each restore keeps its own copies', async () => {
  const { box, commit, save } = repository();
  commit();
  box.git(['checkout', '--detach']);
  const saved = await save();
  box.git(['checkout', '-b', 'other']);
  for (const text of ['two\n', 'six\n']) {
    box.write('project/a', text);
    await saved.restore();
  }
  await saved.release();
  expect(box.git(['status', '-sb'])).toBe('## HEAD (no branch)\n');
  expect([1, 2].map((n) => box.read(`${saved.folder}/try-${n}/a`))).toEqual(['two\n', 'six\n']);
  expect(existsSync(`${saved.folder}/before`)).toBe(false);
});

test('a checkout that another agent adds meanwhile is left alone', async () => {
  const { box, commit, save } = repository();
  commit();
  const saved = await save();
  box.git(['worktree', 'add', 'trees/other']);
  box.write('project/trees/other/a', 'theirs\n');
  expect((await saved.restore()).right.paths).toEqual([]);
  expect(box.read('project/trees/other/a')).toBe('theirs\n');
});

test('a restore that stops halfway leaves both versions of a file', async () => {
  const { box, save } = repository();
  const saved = await save();
  rmSync(box.path('project/a'));
  box.write('project/a/new', 'new\n');
  box.write('project/a/node_modules/in-the-way', '');
  expect((await saved.restore())._tag).toBe('Left');
  await saved.release();
  expect([box.read(`${saved.folder}/before/a`), box.read(`${saved.folder}/try-1/a/new`)]).toEqual(['one\n', 'new\n']);
});

test('a tree covers its folders but no other checkout, and leaves no copies if nothing changed', async () => {
  const { box, commit, save } = repository();
  commit();
  box.git(['worktree', 'add', 'trees/other']);
  const saved = await save();
  const covered = ['project', 'project/trees', 'project/trees/other/src', 'elsewhere'].map((path) =>
    saved.covers(box.path(path)),
  );
  expect(covered).toEqual([true, true, false, false]);
  expect([await saved.release(), existsSync(saved.folder)]).toEqual([false, false]);
});
