import { beforeEach, describe, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createConfigFiles } from '../../../src/adapters/config/config-files.js';
import { explainReadError } from '../../../src/adapters/config/small-file.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { DEFAULT_ROUTER_SETTINGS } from '../../../src/domain/config/defaults.js';
import { sandbox } from '../../support/use-sandbox.js';

let box, files;
/** Every file has settled. What happens during a save is in saves.test.ts. */
const restart = () => (files = createConfigFiles(machinePaths(box.home, {}), new FakeClock(Date.now() + 3_600_000)));
const capped = (usd) => `budget.daily_usd = ${usd}\n`;

function folder(path) {
  mkdirSync(box.path(path), { recursive: true });
  return box.path(path);
}

const pathFor = async (directory) => (await files.forDirectory(folder(directory))).right.path;

beforeEach(() => {
  box = sandbox();
  box.write(box.machineConfig, capped(1));
  restart();
});

describe('the lookup', () => {
  test('falls to the machine config', async () => {
    expect((await files.forDirectory(box.project)).right).toMatchObject({ path: box.machineConfig, scope: 'machine' });
    expect(await files.projectRoot(box.project)).toBe(box.project);
  });

  test("takes a project's config unmerged, from a subdirectory and through a link", async () => {
    box.write('project/sonata.toml', 'budget.task_usd = 2');
    symlinkSync(folder('project/a/b'), box.path('link'));
    const { right } = await files.forDirectory(box.path('link'));
    expect(right).toMatchObject({ path: box.path('project/sonata.toml'), scope: 'project' });
    expect(right.config.budget).toEqual({ taskUsd: 2 });
    expect(await files.projectRoot(box.path('link'))).toBe(box.project);
  });

  test('stops at the top of a checkout', async () => {
    box.write('sonata.toml', capped(2));
    box.git(['init']);
    expect(await pathFor('project/src')).toBe(box.machineConfig);
    expect(await files.projectRoot(box.path('project/src'))).toBe(box.project);
  });

  test('stops at the home directory', async () => {
    box.write('sonata.toml', capped(2));
    files = createConfigFiles(machinePaths(box.project, {}));
    expect((await files.forDirectory(folder('project/src'))).left.kind).toBe('no-config');
  });

  test('does not apply a config that anyone may have left in a public folder to the folders below', async () => {
    box.write('public/sonata.toml', capped(2));
    chmodSync(box.path('public'), 0o1777);
    expect(await pathFor('public/mine')).toBe(box.machineConfig);
  });

  test('does not take the machine config for a project config in its own folder', async () => {
    expect((await files.forDirectory(folder('.config/sonata'))).right.scope).toBe('machine');
  });

  test('says where it looked when there is no config', async () => {
    rmSync(box.machineConfig);
    box.git(['init']);
    const { left } = await files.forDirectory(folder('project/src'));
    const places = [box.path('project/src/sonata.toml'), box.path('project/sonata.toml'), box.machineConfig];
    expect(left.kind).toBe('no-config');
    expect(left.message).toContain(`${places.join('\n  ')}\nRun \`sonata init\``);
  });

  test.each(['gone', '.config/sonata/sonata.toml'])('refuses %s, which is no directory', async (path) => {
    expect((await files.forDirectory(box.path(path))).left.message).toMatch(/^There is no directory/);
  });
});

describe('a linked worktree', () => {
  beforeEach(() => {
    box.git(['init']);
    box.git(['commit', '--allow-empty', '-m', 'start']);
    box.git(['worktree', 'add', '../linked']);
    box.write('project/sonata.toml', capped(2));
  });

  test("uses its main checkout's config, and stays its own project root", async () => {
    expect(await pathFor('linked/src')).toBe(box.path('project/sonata.toml'));
    expect(await files.projectRoot(box.path('linked/src'))).toBe(box.path('linked'));
  });

  test('prefers a config of its own', async () => {
    box.write('linked/sonata.toml', capped(3));
    expect(await pathFor('linked/src')).toBe(box.path('linked/sonata.toml'));
  });

  test('uses the config of the same subdirectory in the main checkout', async () => {
    box.write('project/api/sonata.toml', capped(3));
    expect(await pathFor('linked/api/src')).toBe(box.path('project/api/sonata.toml'));
  });

  test('may be linked by a relative path', async () => {
    box.write('linked/.git', 'gitdir: ../project/.git/worktrees/linked\r\n');
    expect(await pathFor('linked')).toBe(box.path('project/sonata.toml'));
  });

  test('of a bare repository has no main checkout', async () => {
    box.git(['clone', '--bare', '.', 'bare.git']);
    box.git(['worktree', 'add', '../../other'], box.path('project/bare.git'));
    expect(await pathFor('other')).toBe(box.machineConfig);
  });

  test('is not confused with a submodule', async () => {
    folder('project/.git/modules/lib');
    box.write('project/lib/.git', 'gitdir: ../.git/modules/lib\n');
    expect(await pathFor('project/lib')).toBe(box.machineConfig);
  });
});

describe('a sonata.toml that cannot be read', () => {
  test.each([
    ['a directory', (path) => mkdirSync(path), 'is a directory'],
    ['a pipe', (path) => execFileSync('mkfifo', [path]), 'is a pipe'],
    ['a dangling link', (path) => symlinkSync('gone', path), 'is a symbolic link that leads to no file'],
    ['a link to itself', (path) => symlinkSync(path, path), 'is a symbolic link that leads to no file'],
    ['a huge file', (path) => box.write(path, '#'.repeat(2 ** 20 + 1)), 'is larger than the limit of 1 MB'],
  ])('is refused and not passed over: %s', async (_, create, reason) => {
    const project = box.path('project/sonata.toml');
    const refusal = (path) => ({ kind: 'bad-config', message: expect.stringContaining(`${path}: ${reason}`) });
    create(project);
    expect((await files.forDirectory(box.project)).left).toEqual(refusal(project));
    rmSync(box.machineConfig);
    create(box.machineConfig);
    expect((await files.machine()).left).toEqual(refusal(box.machineConfig));
    expect(await files.routerSettings()).toEqual(DEFAULT_ROUTER_SETTINGS);
  });

  test('for lack of permission says so', () => {
    expect(explainReadError({ code: 'EACCES' })).toContain('permission denied');
  });
});

test('reads follow edits, and give the same config while the file is unchanged', async () => {
  const read = async () => (await files.forDirectory(box.project)).right?.config;
  expect(await read()).toBe((await files.machine()).right.config);
  box.write('project/sonata.toml', capped(20));
  expect((await read()).budget.dailyUsd).toBe(20);
  expect(await read()).toBe(await read());
  box.write('project/sonata.toml', capped(0));
  expect(await read()).toBeUndefined();
  box.write('project/sonata.toml', capped(300));
  expect((await read()).budget.dailyUsd).toBe(300);
  rmSync(box.path('project/sonata.toml'));
  expect((await read()).budget.dailyUsd).toBe(1);
});

describe('the router settings', () => {
  const GOOD = '[native]\npassthrough_url = "https://proxy.example"\n[native.ports]\nrouter = 5000\n';
  const SETTINGS = { port: 5000, passthroughUrl: 'https://proxy.example' };
  const record = () => join(box.state, 'router-settings.json');

  function settingsWith(text) {
    box.write(box.machineConfig, text);
    return files.routerSettings();
  }

  test('are the last good ones while the machine config is broken, also after a restart', async () => {
    expect(await settingsWith(GOOD)).toEqual(SETTINGS);
    expect(await settingsWith('native.ports.router = 6000\noops = 1')).toEqual(SETTINGS);
    expect(await restart().routerSettings()).toEqual(SETTINGS);
    expect((await settingsWith('native.ports.router = 6000')).port).toBe(6000);
  });

  test('are written only when they change', async () => {
    await settingsWith(GOOD);
    const { ino } = statSync(record());
    restart();
    await settingsWith(`${GOOD}# a comment`);
    expect(statSync(record()).ino).toBe(ino);
  });

  test('last for the process when the state folder cannot be written', async () => {
    box.write(box.state, 'a file in its way');
    expect(await settingsWith(GOOD)).toEqual(SETTINGS);
    expect(await settingsWith('oops')).toEqual(SETTINGS);
  });

  test.each([
    ['an unknown key', `oops = 1\n${GOOD}`],
    ['a newer schema', `schema_version = 9\n${GOOD}`],
    ['broken lines', `oops\n${GOOD}a = = 1`],
    ['an unclosed list', `a = ["b"\n${GOOD}`],
    ['an unclosed list of several lines', `a = [\n"b",\n\n${GOOD}`],
  ])('with no usable record are read past %s', async (_, text) => {
    box.write(record(), '{"port":');
    expect(await settingsWith(text)).toEqual(SETTINGS);
  });
});

test("a project's gateway cannot be the router", async () => {
  box.write(box.machineConfig, 'native.ports.router = 5000');
  box.write('project/sonata.toml', 'native.gateways.self.base_url = "http://localhost:5000/v1"');
  expect((await files.forDirectory(box.project)).left.message).toContain("self.base_url: is sonata's own router");
});
