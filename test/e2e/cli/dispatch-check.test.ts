import { chmodSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { FULL, scripted } from '../../support/scripted-harness.js';

const SOLVE = 'echo right > answer; echo Done.';
const CLAIM = 'echo Done.';
const CHECK = ['--check', 'sh check.sh', ...FULL, 'Answer.'];

function project(scripts) {
  const box = scripted(scripts);
  box.write('project/check.sh', 'grep -q right answer || { echo not right; exit 1; }\n');
  box.write('project/.gitignore', '.env\nnode_modules\n');
  for (const name of ['answer', 'notes', 'dir/file']) box.write(`project/${name}`, 'one\n');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']]) box.git(args);
  for (const key of ['user.name', 'user.email']) box.git(['config', key, 'test']);
  return box;
}

test('a model that fails gets the output, with its work in place', async () => {
  const box = project({
    m: `case "$PROMPT" in *"| not right"*) rm draft && ${SOLVE};; *) touch draft; ${CLAIM};; esac`,
  });
  expect(await box.sonata(['dispatch', '--model', 'm', ...CHECK])).toContain(
    '[check passed at the second go: sh check.sh]',
  );
});

test('a pass that comes of editing the check is marked', async () => {
  const box = project({ m: `echo true > check.sh; ${CLAIM}` });
  expect(await box.sonata(['dispatch', '--model', 'm', ...CHECK])).toMatch(/\[tests changed: .*check.sh]/);
});

test('the next candidate gets the tree as the user had it, and all that is replaced is kept', async () => {
  const wreck = `[ -e wrecked ] || { git stash drop; git commit -qam Mine; git checkout -qb other; git add -A; git commit -qm More
    rm -r .env link dir; ln -s "$HOME/outside" dir; chmod 644 tool; echo wreck > notes; touch wrecked; }; ${CLAIM}`;
  const box = project({ wreck, good: SOLVE });
  box.write('outside/file', 'outside\n');
  box.write('project/notes', 'stashed\n');
  box.git(['stash']);
  box.write('project/notes', 'staged\n');
  box.git(['add', 'notes']);
  for (const name of ['notes', '.env', 'tool']) box.write(`project/${name}`, 'mine\r\n');
  chmodSync(box.path('project/tool'), 0o750);
  symlinkSync('notes', box.path('project/link'));
  const views = ['status -sb -- :!answer', 'diff --cached', 'stash list', 'log --oneline'];
  const state = () => views.map((words) => box.git(words.split(' ')));
  const before = state();

  const { id, report, model } = await box.json(['dispatch', '--tier', 'code-simple', ...CHECK]);
  expect([model, state()]).toEqual(['good', before]);
  for (const name of ['notes', '.env', 'tool']) expect(box.read(`project/${name}`)).toBe('mine\r\n');
  expect([box.read('project/dir/file'), box.read('outside/file')]).toEqual(['one\n', 'outside\n']);
  expect([readlinkSync(box.path('project/link')), statSync(box.path('project/tool')).mode & 0o777]).toEqual([
    'notes',
    0o750,
  ]);
  expect(await box.sonata(['gc', '--days', '0'])).toContain(`/kept/${id}`);
  expect(box.read(`${/is kept in (\S+):/.exec(report)[1]}/notes`)).toBe('wreck\n');
  expect(box.read(`${/changed files are in (\S+)]/.exec(report)[1]}/before/answer`)).toBe('one\n');
  expect(box.git(['log', '--format=%s', `sonata/${id}-try-1`])).toBe('More\nMine\nFirst\n');
  expect(report).toContain('[changed: answer]');
});

test('a run whose supervisor is killed says where the files from before it are', async () => {
  const box = project({ slow: 'echo wreck > notes; sleep 60', good: SOLVE });
  box.write('project/notes', 'mine\n');
  const { id } = await box.json(['run', '--tier', 'code-simple', ...CHECK]);
  const record = `${box.state}/runs/${id}/run.json`;
  await eventually(() => box.read('project/notes') === 'wreck\n' && box.read(record).includes('savedTree'));
  process.kill(Number(box.read(`${box.state}/runs/${id}/supervisor.pid`)), 'SIGKILL');
  const { stdout } = await box.run(['wait', id]);
  expect(box.read(`${/from before the run are in (\S+)]/.exec(stdout)[1]}/notes`)).toBe('mine\n');
});

test('outside git a tier says so, and starts no model', async () => {
  const box = scripted({ a: SOLVE, b: SOLVE });
  const { status, stdout } = await box.run(['dispatch', '--tier', 'code-simple', ...CHECK]);
  expect([status, box.exists('project/answer')]).toEqual([1, false]);
  expect(stdout).toContain('is not in a git repository');
});

test('several models work side by side, with the dependencies, and one is taken by a merge', async () => {
  const box = project({ claim: `rm -r node_modules/dep; ${CLAIM}`, good: SOLVE });
  box.write('project/node_modules/dep/index.js', '');
  box.write('project/notes', 'mine\n');
  const check = ['--check', 'sh check.sh && ls node_modules/dep', ...FULL, 'Answer.'];
  const { id } = await box.json(['run', '--model', 'claim', '--model', 'good', ...check]);
  const table = await box.sonata(['wait', id]);
  expect(table).toMatch(
    /^DONE model=claim,good .*\n.*\nclaim +\w+ +FAILED +failed +none.*\ngood +\w+ +DONE +passed +1 file/,
  );
  box.git(['merge', /git merge (\S+)/.exec(table)[1]]);
  expect([box.read('project/answer'), box.read('project/notes')]).toEqual(['right\n', 'mine\n']);
  expect(box.exists('project/node_modules/dep/index.js')).toBe(true);
  expect((await box.json(['gc'])).worktrees).toHaveLength(2);
});

test('merging a model’s branch overwrites no ignored file', async () => {
  const box = project({ m: `echo theirs > .env; git add -f .env; git commit -qm Env; ${SOLVE}` });
  box.write('project/.env', 'mine\n');
  const { branch, report } = await box.json(['dispatch', '--model', 'm', '--worktree', ...FULL, 'Answer.']);
  box.git(['merge', branch]);
  expect([box.read('project/.env'), box.read('project/answer')]).toEqual(['mine\n', 'right\n']);
  expect(report).toContain('your ignored files: .env');
});
