import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { createLessons } from '../../../src/adapters/lessons/lessons.js';
import { checkLessons } from '../../../src/app/doctor/checks/lessons.js';

const root = mkdtempSync(join(tmpdir(), 'lessons-'));
afterAll(() => rmSync(root, { recursive: true }));

function setUp() {
  const [state, clock] = [mkdtempSync(join(root, 'state-')), new FakeClock()];
  const lesson = (model, steps = ['pdfs']) => ({
    identity: model,
    model,
    gateway: 'local',
    adjustments: { steps },
    expiresAt: clock.now() + 60_000,
  });
  return { clock, lesson, open: (folder = state) => createLessons({ state: folder }, { clock }) };
}

test('lessons that are saved together are all there for the next process, until they expire', async () => {
  const { clock, lesson, open } = setUp();
  const lessons = open();
  await Promise.all([lesson('a'), lesson('b'), lesson('a', ['images:1'])].map((each) => lessons.save(each)));
  expect(open().all()).toEqual([lesson('b'), lesson('a', ['images:1'])]);
  await clock.advance(60_000);
  expect(open().all()).toEqual([]);
});

test('a damaged file is replaced, and a lesson with an unknown step is passed over', async () => {
  const { lesson, open } = setUp();
  writeFileSync(open().path, '{"version":1,"less');
  for (const each of [lesson('a', ['newer-step']), lesson('b')]) await open().save(each);
  expect(open().all()).toEqual([lesson('b')]);
});

test('a folder that cannot be written loses only the lesson', async () => {
  const { lesson, open } = setUp();
  writeFileSync(open().path, '');
  const lessons = open(open().path);
  await lessons.save(lesson('a'));
  expect(lessons.all()).toEqual([]);
});

test('doctor says what is left out, and how to have it tried again', async () => {
  const { clock, lesson, open } = setUp();
  const lessons = open();
  await lessons.save(lesson('small', ['pdfs', 'images:1']));
  expect(await checkLessons({ clock, lessons }, {})).toMatchObject([
    {
      ok: true,
      detail: expect.stringMatching(/small on local.*no PDFs, only the newest image/),
      fix: expect.stringContaining(lessons.path),
    },
  ]);
});
