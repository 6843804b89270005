import { renameSync, rmSync } from 'node:fs';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { createConfigFiles } from '../../../src/adapters/config/config-files.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { DEFAULT_ROUTER_SETTINGS } from '../../../src/domain/config/defaults.js';
import { sandbox } from '../../support/use-sandbox.js';

const START = '[native.gateways.g]\nbase_url = "http://127.0.0.1:9/v1"\n';
const WHOLE = `${START}[native]\npassthrough_url = "https://proxy.example"\nports.router = 5000\n[budget]\ndaily_usd = 5\n`;
const SETTINGS = { port: 5000, passthroughUrl: 'https://proxy.example' };

let box, clock, files;
const start = () => createConfigFiles(machinePaths(box.home, {}), clock);
const save = (text) => box.write(box.machineConfig, text);
const capIn = async (loading) => (await loading).right?.config.budget.dailyUsd;

beforeEach(async () => {
  box = sandbox();
  save(WHOLE);
  await createConfigFiles(machinePaths(box.home, {})).machine();
  clock = new FakeClock(Date.now());
  files = start();
  await files.machine();
});

describe.each([
  ['empty', () => save('')],
  ['half written', () => save(START)],
  ['renamed away', () => renameSync(box.machineConfig, `${box.machineConfig}~`)],
])('a machine config that is %s', (_, beginSave) => {
  test("keeps Claude's traffic where it went, at once, and erases nothing", async () => {
    beginSave();
    expect([await files.routerSettings(), await start().routerSettings()]).toEqual([SETTINGS, SETTINGS]);
    save('[budget');
    expect(await start().routerSettings()).toEqual(SETTINGS);
  });

  test('never shows without its cap, also to a process that has just started', async () => {
    beginSave();
    const reads = [files.machine(), start().machine()];
    await clock.advance(100);
    save(WHOLE);
    await clock.advance(100);
    expect(await Promise.all(reads.map(capIn))).toEqual([5, 5]);
  });

  test('gives the defaults once it stays so, and its values do not come back', async () => {
    beginSave();
    await clock.advance(60_000);
    expect([await files.routerSettings(), await capIn(files.machine())]).toEqual([DEFAULT_ROUTER_SETTINGS, undefined]);
    save('oops');
    expect(await files.routerSettings()).toEqual(DEFAULT_ROUTER_SETTINGS);
  });
});

test('a running router goes on with the whole config while there is none', async () => {
  rmSync(box.machineConfig);
  expect(await capIn(files.forDirectory(box.project))).toBe(5);
});

test('a changed value applies at once', async () => {
  save(WHOLE.replace('5000', '5001').replace('= 5\n', '= 7\n'));
  expect([(await files.routerSettings()).port, await capIn(files.machine())]).toEqual([5001, 7]);
});
