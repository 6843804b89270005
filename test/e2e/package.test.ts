// The tarballs, unpacked away from the checkout with only the dependencies that each may use.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { REPORT, runMainJob } from '../support/main-job.js';
import { configure } from '../support/routed.js';
import { BIN, ROOT } from '../support/sandbox.js';
import { sandbox } from '../support/use-sandbox.js';

const run = promisify(execFile);

/** Packs `folder`, and unpacks it as `node_modules/<name>` under `prefix`, beside links to `dependencies`. */
async function install(box, folder, prefix, name, dependencies) {
  const packed = await box.exec('npm', ['pack', '--offline', '--ignore-scripts', '--silent', folder], {
    cwd: box.home,
  });
  const target = join(prefix, 'node_modules', name);
  mkdirSync(target, { recursive: true });
  await run('tar', ['-xzf', box.path(packed.stdout.trim()), '--strip-components=1', '-C', target]);
  for (const dependency of dependencies) {
    mkdirSync(dirname(join(prefix, 'node_modules', dependency)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', dependency), join(prefix, 'node_modules', dependency));
  }
  return target;
}

/** A copy of what is published, less its scripts: packing the checkout would rebuild it under the other tests. */
function publishable(box) {
  const { scripts, ...manifest } = JSON.parse(box.read(join(ROOT, 'package.json')));
  box.write('copy/package.json', JSON.stringify(manifest));
  for (const name of ['dist', 'roles', 'docs', 'src'])
    cpSync(join(ROOT, name), box.path(`copy/${name}`), { recursive: true });
  return box.path('copy');
}

test('the packed CLI runs the main job from a path with spaces and accents', async () => {
  const box = sandbox();
  const installed = await install(box, publishable(box), box.path('mes outils é'), 'sonata', ['better-sqlite3']);
  expect(readdirSync(installed).sort()).toEqual(['dist', 'docs', 'package.json', 'roles']);
  box.use(join(installed, 'dist', 'sonata.js'));
  expect(await box.sonata(['--version'])).toContain(installed);
  expect((await runMainJob(box)).toldToClaude).toContain(REPORT);
});

test('the tarball names no script that npm warns about, and packing leaves the clone as it was', async () => {
  const box = sandbox();
  const manifest = box.read(join(ROOT, 'package.json'));
  box.write('project/package.json', manifest);
  box.write('project/scripts/pack.mjs', box.read(join(ROOT, 'scripts/pack.mjs')));
  box.write('project/scripts/prepare.mjs', "(await import('node:fs')).writeFileSync('CHANGELOG.md', 'built');");
  const tarball = (await box.exec('npm', ['pack', '--offline', '--silent'])).stdout.trim();
  const packed = async (name) => (await box.exec('tar', ['-xzOf', tarball, `package/${name}`])).stdout;

  const scripts = Object.keys(JSON.parse(await packed('package.json')).scripts);
  expect(scripts.filter((name) => /^(prepare|(pre|post)?install)$/.test(name))).toEqual([]);
  expect(await packed('CHANGELOG.md')).toBe('built');
  expect(box.read('project/package.json')).toBe(manifest);
  expect(JSON.parse(manifest).scripts.prepare).toBe('node scripts/prepare.mjs');
});

test('after an upgrade that moves the package, the hooks still run and replace the older router', async () => {
  const box = sandbox();
  const older = await install(box, publishable(box), box.path('old'), 'sonata', ['better-sqlite3']);
  const { version } = JSON.parse(box.read(join(ROOT, 'package.json')));
  for (const file of readdirSync(join(older, 'dist'))
    .filter((name) => /\.c?js$/.test(name))
    .map((name) => join(older, 'dist', name)))
    box.write(file, box.read(file).replaceAll(`"${version}"`, '"0.0.9"'));
  box.use(join(older, 'dist', 'sonata.js'));
  await configure(box);
  await box.sonata(['route', 'on', '--global']);
  expect((await box.json(['serve', '--daemon'])).version).toBe('0.0.9');

  rmSync(box.path('old'), { recursive: true });
  rmSync(box.path('bin/sonata'));
  symlinkSync((box.bin = BIN), box.path('bin/sonata'));
  const { command } = JSON.parse(box.read('.claude/settings.json')).hooks.UserPromptSubmit[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: box.project });
  expect(await box.exec('sh', ['-c', command], { input })).toEqual({ status: 0, stdout: '', stderr: '' });
  expect((await box.json(['status'])).router.version).toBe(version);
});

test('@sonata/domain installs alone, and its examples type-check and run against it', async () => {
  const box = sandbox();
  await run(process.execPath, [join(ROOT, 'scripts', 'build-domain.mjs'), box.path('built')]);
  await install(box, box.path('built'), box.project, '@sonata/domain', ['fp-ts', 'io-ts', '@types/node']);
  cpSync(join(ROOT, 'examples'), box.project, { recursive: true });
  box.write('project/package.json', '{ "type": "module" }');
  const examples = readdirSync(join(ROOT, 'examples'));
  const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
  expect(await box.exec(join(ROOT, 'node_modules/.bin/tsc'), [...options, ...examples])).toMatchObject({
    status: 0,
    stdout: '',
  });

  const outputs = {};
  for (const name of examples) outputs[name] = (await box.exec(process.execPath, [name.replace(/ts$/, 'js')])).stdout;
  expect(outputs).toEqual({
    'price-a-request.ts': '21:59 UTC  $0.048\n22:00 UTC  $0.028\n05:59 UTC  $0.028\n06:00 UTC  $0.048\n',
    'rank-models.ts': expect.stringMatching(
      /^simple\n {2}tiny: .*\nnormal\n {2}large@low: .*\ncomplex\n {2}large@max: /s,
    ),
    'route-a-request.ts': expect.stringMatching(
      /^(Done, for 50 cents.\n){2}No model .*daily_usd = \$1.00 .*\nfast: server-error\n(steady: answered\n){2}$/s,
    ),
    'test-a-rule.ts': 'acme is blocked until it is trusted\n',
    'walk-a-tier.ts':
      'fast fails, so steady answers\nthe next request starts with steady\na minute later it starts with fast\n',
  });
}, 180_000);
