import { statSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { DAY_MS } from '../../../src/domain/money/amounts.js';
import { sandbox } from '../../support/use-sandbox.js';
import { costing, open, startOf } from '../../adapters/store/ledger.js';

test('gc shrinks the ledger only when asked, and never folds the past 30 days', async () => {
  const box = sandbox();
  const store = open(box);
  const startedAt = Date.now() - 40 * DAY_MS;
  for (let n = 0; n < 1500; n++) await store.settle(startOf({ startedAt }), [], () => costing(1, { mends: n % 3 }));
  await store.close();
  const bytes = () => statSync(`${box.state}/ledger.db`).size;
  const full = bytes();
  await box.sonata(['gc', '--days', '0']);
  expect((await box.run(['gc', '--fold-days', '29'])).stderr).toMatch(/at least 30/);
  expect(bytes()).toBe(full);
  expect(await box.sonata(['gc', '--fold-days', '30'])).toMatch(/Folded 1,500 calls/);
  expect(bytes()).toBeLessThan(full / 2);
  expect((await box.json(['usage', '--since', 'all'])).rows).toMatchObject([{ key: 'm', requests: 1500, mends: 1500 }]);
  expect(await box.sonata(['usage', '--since', 'all'])).toMatch(/^model +requests +mends .*\nm +1,500 +1\.5K /m);
});
