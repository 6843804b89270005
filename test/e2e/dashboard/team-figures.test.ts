import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { modelTables, routed } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { usePostgres } from '../team/machines.js';
import { openPage } from './browser.js';

const postgres = usePostgres();

test("the team's spend today is that of `usage --team`, with what its caps count named apart", async () => {
  const [box, database] = [sandbox(), await postgres.newDatabase()];
  await box.sonata(['team', 'join', '--as', 'ana'], { input: database.url });
  await box.sonata(['team', 'cap', '--daily-usd', '50']);
  const { first, ask } = await routed(box, { first: { model: 'price = { input = 0, output = 300000 }' } });
  box.write(
    'project/sonata.toml',
    modelTables('first', first.url, { model: 'price = { input = 0, output = 100000 }' }),
  );
  first.script(chat.says('Done.'));
  await ask({ model: 'first' });

  expect((await box.json(['usage', '--team', '--since', 'today'])).total.pricedUsd).toBe(1);
  expect(await box.sonata(['team', 'cap', '--member', 'ana', '--daily-usd', '2'])).toMatch(
    /has spent \$1\.00 today \(cap counts \$3\.00 of \$2\.00\)\.\nThe cap is reached/,
  );
  expect(await box.sonata(['status'])).toContain('$1.00 in the team, cap counts $3.00 of $50.00');
  expect(await box.sonata(['team', 'status'])).toMatch(
    /ana +\$1\.00 +\$2\.00 +cap counts \$3\.00 of \$2\.00, cap reached/,
  );
  const { page, sees, card } = await openPage(box);
  await sees('The cap counts $3.00 of $2.00 · Cap reached');
  expect(await card('Today in the team')).toMatch(/\$1\.00\s+The cap counts \$3\.00 of \$50\.00/);
  expect(await box.sonata(['statusline'], { input: '{}' })).toContain('team $1.00 (cap counts $3.00 of $50.00)');

  await box.sonata(['team', 'cap', '--daily-usd', '3.5']);
  await sees("The team's daily cap is at 85%");
  expect(await card('Needs you')).toContain('Your own daily cap in the team is reached');
  await page.getByRole('region', { name: 'Today in the team' }).locator('progress.warn').waitFor();
  expect(await page.title()).toBe('team cap at 85%, your team cap reached · sonata');
  expect(await box.sonata(['statusline'], { input: '{}' })).toMatch(/^sonata: team cap at 85%, your team cap reached/);
}, 30_000);
