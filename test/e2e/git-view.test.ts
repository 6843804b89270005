import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { unreadableFiles } from '../../src/adapters/claude-code/unreadable-files.js';
import { viewGit } from '../../src/adapters/git-view/view-git.js';
import { createWorkTrees } from '../../src/adapters/runs/work-trees.js';
import { sandbox } from '../support/use-sandbox.js';

function repository() {
  const box = sandbox();
  box.git(['init', '-b', 'main']);
  for (const name of ['a.txt', 'same.txt', 'sub/b.txt']) box.write(`project/${name}`, 'old\n');
  box.write('project/.gitignore', 'ignored\n');
  box.git(['add', '.']);
  box.git(['commit', '-m', 'First']);
  box.write('project/a.txt', 'changed\n');
  box.write('project/sub/né w*.txt', 'brand new\n');
  box.write('project/ignored', 'kept out\n');
  function view(line, directory = box.project, hidden = undefined) {
    const result = viewGit(directory, line.split(' '), hidden);
    return result._tag === 'Right' ? result.right : `refused: ${result.left.message}`;
  }
  return { box, view };
}

const stateOf = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => {
    const stat = statSync(join(folder, name));
    return [name, stat.mtimeMs, stat.isFile() && readFileSync(join(folder, name), 'hex')];
  });

test('a diff has changed and new files but no ignored one, also from a subfolder and in a worktree', () => {
  const { box, view } = repository();
  for (const folder of [box.project, box.path('project/sub')]) {
    expect(view('diff HEAD', folder)).toMatch(/\+changed[^]*new file[^]*né w\*\.txt[^]*\+brand new/);
    expect(view('diff', folder)).toContain('+brand new');
  }
  expect(view('diff HEAD')).not.toContain('kept out');
  expect(view('diff --cached')).toBe('');
  expect(view('status --short --branch')).toMatch(/^## main\n M a.txt\n\?\? /);
  expect(view('show HEAD:a.txt')).toBe('old\n');

  box.git(['worktree', 'add', '-b', 'side', '../side']);
  box.write('side/a.txt', 'aside\n');
  box.git(['commit', '-am', 'Second'], box.path('side'));
  expect(view('log --format=%s', box.path('side'))).toBe('Second\nFirst\n');
  expect(view('diff main...HEAD', box.path('side'))).toContain('+aside');
  expect(view('status', box.home)).toMatch(/^refused: .* not in a git repository/);
});

test("nothing is run or written, whatever the repository's config and attributes say", () => {
  const { box, view } = repository();
  const program = box.path('program');
  box.write(program, `#!/bin/sh\ntouch ${box.path('ran')}\n`, 0o755);
  const inner = box.path('project/inner');
  box.git(['clone', '.', inner]);
  box.git(['add', 'inner']);
  const commit = box.git(['cat-file', 'commit', 'HEAD']);
  box.write(
    'signed',
    commit.replace('\n\n', '\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n'),
  );
  box.git(['update-ref', 'HEAD', box.git(['hash-object', '-w', '-t', 'commit', '../signed']).trim()]);
  const programs =
    `core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv filter.x.clean filter.y.process
    gpg.program remote.origin.uploadpack`.split(/\s+/);
  const settings = {
    ...Object.fromEntries(programs.map((key) => [key, program])),
    'diff.x.cachetextconv': 'true',
    'diff.submodule': 'diff',
    'log.showSignature': 'true',
    'format.pretty': '%G?',
    'core.splitIndex': 'true',
    'remote.origin.url': box.project,
    'remote.origin.promisor': 'true',
  };
  for (const top of [box.project, inner]) {
    box.write(`${top}/.gitattributes`, '* diff=x filter=x\nsame.txt filter=y\n');
    box.write(`${top}/.git/hooks/post-index-change`, box.read(program), 0o755);
    for (const setting of Object.entries(settings)) box.git(['config', ...setting], top);
    utimesSync(`${top}/same.txt`, 1, 1);
  }
  const before = stateOf(box.project);
  for (const line of ['status', 'diff', 'diff HEAD', 'log -p', 'show']) expect(view(line)).toContain('a.txt');
  expect(view(`show ${'1'.repeat(40)}`)).toMatch(/^refused/);
  expect(box.exists('ran')).toBe(false);
  expect(stateOf(box.project)).toEqual(before);

  // Plain git does run them.
  box.git(['log', '-1']);
  expect(box.exists('ran')).toBe(true);
});

test('a command or an option that could write, run or read elsewhere is refused', () => {
  const { box, view } = repository();
  box.write('outside', 'private\n');
  const options = '--output=x --outp=x --ext-diff --textconv --no-index -Ox --submodule=diff --show-signature --help';
  for (const line of [
    ...options.split(' ').map((option) => `diff ${option}`),
    'commit -am x',
    '-c core.pager=x log',
    'log --format=%GS',
    'log --pretty=%+G?',
    'diff -n -- --output=x',
    'diff ../outside a.txt',
    `diff -- ${box.path('outside')} a.txt`,
  ])
    expect(view(line)).toMatch(/^refused: (Only these|\S+ is (not allowed|outside))/);
});

test.each(['Read(./a.txt)', 'Read(**/a.*)', 'Read(~/project/a.txt)', 'Read(//**/a.txt)'])(
  'the rule %s keeps that text out',
  (rule) => {
    const { box, view } = repository();
    box.write('project/.claude/settings.json', JSON.stringify({ permissions: { deny: [rule] } }));
    const seen = (line) => view(line, box.project, (top) => unreadableFiles(box.project, box.home, top));
    for (const line of ['diff HEAD', 'diff -- .', 'show', 'log -p']) {
      expect(seen(line)).toContain('sub/');
      expect(seen(line)).not.toContain('b/a.txt');
    }
    expect(seen('show HEAD:a.txt')).toMatch(/^refused/);
  },
);

test("a run is shown its own folder's changes, and no .env file", async () => {
  const { box } = repository();
  box.write('project/sub/.env', 'KEY=secret\n');
  const shown = await createWorkTrees(box).readGit(box.path('project/sub'), [
    'diff',
    '--stat',
    '--patch',
    'HEAD',
    '--',
    '.',
  ]);
  expect(shown).toContain('+brand new');
  expect(shown).not.toMatch(/secret|\+changed/);
});

test.each(['update-index --split-index', 'sparse-checkout set --sparse-index other'])(
  'after git %s, a diff works and adds no file to .git',
  (line) => {
    const { box, view } = repository();
    box.git(['clean', '-f', 'sub']);
    box.git(line.split(' '));
    for (const name of 'cdefgh') box.write(`project/${name}.txt`, 'brand new\n');
    const files = () => readdirSync(box.path('project/.git'), { recursive: true });
    const before = files();
    expect(view('diff HEAD')).toMatch(/\+changed[^]*\+brand new/);
    expect(view('diff HEAD')).not.toContain('deleted');
    expect(files()).toEqual(before);
  },
);

test('log --follow crosses a rename where files are hidden, and shows no text under a hidden name', () => {
  const { box, view } = repository();
  box.git(['mv', 'sub/b.txt', 'sub/c.txt']);
  box.git(['commit', '-m', 'Moved']);
  const follow = (words, glob, folder = box.project) => view(`log --follow -p ${words}`, folder, () => [glob]);
  box.write('project/sub/c.txt', 'newer\n');
  box.git(['commit', '-am', 'Edited']);
  const plain = view('log --follow -p -- sub/c.txt');
  expect(plain).toMatch(/\+newer[^]*rename to sub\/c.txt[^]*\+old/);
  for (const words of ['-- sub/c.txt', 'HEAD sub/c.txt']) expect(follow(words, '**/.env')).toBe(plain);
  expect(follow('c.txt', '**/.env', box.path('project/sub'))).toBe(plain);
  expect(follow('sub/c.txt', '**/*.txt')).toBe('');
  expect(follow('-- none', '**/.env')).toBe('');
});
