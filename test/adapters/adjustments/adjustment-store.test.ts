import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { createAdjustmentStore } from '../../../src/adapters/adjustments/adjustment-store.js';
import { checkAdjustments } from '../../../src/app/doctor/checks/adjustments.js';

const root = mkdtempSync(join(tmpdir(), 'adjustments-'));
afterAll(() => rmSync(root, { recursive: true }));

function setUp() {
  const [state, clock] = [mkdtempSync(join(root, 'state-')), new FakeClock()];
  const entry = (model, steps = ['pdfs']) => ({
    identity: model,
    model,
    gateway: 'local',
    adjustments: { steps },
    expiresAt: clock.now() + 60_000,
  });
  return { clock, entry, open: (folder = state) => createAdjustmentStore({ state: folder }, { clock }) };
}

test('adjustments that are saved together are all there for the next process, until they expire', async () => {
  const { clock, entry, open } = setUp();
  const adjustmentStore = open();
  await Promise.all([entry('a'), entry('b'), entry('a', ['images:1'])].map((each) => adjustmentStore.save(each)));
  expect(open().all()).toEqual([entry('b'), entry('a', ['images:1'])]);
  await clock.advance(60_000);
  expect(open().all()).toEqual([]);
});

test('a damaged file is replaced, and an entry with an unknown step is passed over', async () => {
  const { entry, open } = setUp();
  writeFileSync(open().path, '{"version":1,"less');
  for (const each of [entry('a', ['newer-step']), entry('b')]) await open().save(each);
  expect(open().all()).toEqual([entry('b')]);
});

test('a folder that cannot be written loses only what was learned', async () => {
  const { entry, open } = setUp();
  writeFileSync(open().path, '');
  const adjustmentStore = open(open().path);
  await adjustmentStore.save(entry('a'));
  expect(adjustmentStore.all()).toEqual([]);
});

test('doctor says what is left out, and how to have it tried again', async () => {
  const { clock, entry, open } = setUp();
  const adjustmentStore = open();
  await adjustmentStore.save(entry('small', ['pdfs', 'images:1']));
  expect(await checkAdjustments({ clock, adjustmentStore }, {})).toMatchObject([
    {
      ok: true,
      detail: expect.stringMatching(/small on local.*no PDFs, only the newest image/),
      fix: expect.stringContaining(adjustmentStore.path),
    },
  ]);
});
