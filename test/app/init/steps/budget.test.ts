import { expect, test } from '@jest/globals';
import { CONFIG, WITH_ACME, workshop } from '../workshop.js';

test.each([
  [{}, { daily_usd: 25, task_usd: 10 }],
  [{ dailyUsd: '40' }, { daily_usd: 40, task_usd: 10 }],
  [{ taskUsd: 'none' }, { daily_usd: 25 }],
  [{ dailyUsd: 'none' }, undefined],
  [{ dailyUsd: 'none', taskUsd: '3' }, { task_usd: 3 }],
])('with %j a new config gets the caps %j, and a second run keeps them', async (flags, budget) => {
  const shop = workshop();
  await shop.init({ ...WITH_ACME, ...flags });
  expect(shop.config().budget).toEqual(budget);
  await shop.init(WITH_ACME);
  expect(shop.config().budget).toEqual(budget);
});

test('a config that holds only a cap keeps it, and gains no other', async () => {
  const shop = workshop({ [CONFIG]: '[budget]\ndaily_usd = 3\n' });
  await shop.init(WITH_ACME);
  expect(shop.config().budget).toEqual({ daily_usd: 3 });
});

test('a cap of 1.000 may mean a thousand, and is refused', async () => {
  expect((await workshop().init({ ...WITH_ACME, dailyUsd: '1.000' })).message).toContain('--daily-usd');
});
