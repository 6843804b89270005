import { expect, test } from '@jest/globals';
import { sharingAnswers } from '../../../src/adapters/dashboard/answers.js';

const NOW = { report: 'now', project: '/' };

test.each([
  [10, 1500],
  [2000, 10_000],
])('a reading that takes %d ms is shared for %d ms', async (takes, lasts) => {
  let [time, readings] = [0, 0];
  const ask = sharingAnswers(async () => ((time += takes), String(++readings)), { now: () => time });
  expect(await Promise.all([ask(NOW), ask(NOW)])).toEqual(['1', '1']);
  time = lasts - 1;
  expect(await ask(NOW)).toBe('1');
  time = lasts;
  expect(await ask(NOW)).toBe('2');
});

test('a failed reading is not kept', async () => {
  const outcomes = [() => Promise.reject(new Error('gone')), async () => 'back'];
  const ask = sharingAnswers(() => outcomes.shift()(), { now: () => 0 });
  await expect(ask(NOW)).rejects.toThrow('gone');
  expect(await ask(NOW)).toBe('back');
});
