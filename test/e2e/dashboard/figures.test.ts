// The page and the CLI, side by side on one ledger.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { createRuns } from '../../../src/adapters/runs/runs.js';
import { DAY_MS, formatUsd } from '../../../src/domain/money/amounts.js';
import { open } from '../../adapters/store/ledger.js';
import { ledgerRow } from '../../support/ledger-rows.js';
import { chat } from '../../support/replies.js';
import { asAgent, configure, modelTables, routed, serve } from '../../support/routed.js';
import { refuses } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';
import { openPage } from './browser.js';

/** The price at which a scripted reply, with its 10 tokens of output, costs `usd`. */
const costing = (usd) => ({ model: `price = { input = 0, output = ${usd * 1e5} }` });

async function withLedger(box, rows) {
  await configure(box);
  const store = open(box);
  for (const { daysAgo = 0, ...fields } of rows) {
    const row = ledgerRow({ startedAt: Date.now() - daysAgo * DAY_MS, project: box.project, ...fields });
    expect(await store.settle(row, [], () => ({ end: row, charges: {} }))).not.toHaveProperty('left');
  }
  return serve(box);
}

/** Each period has a call that the next shorter one lacks, and one call falls in the week's first hour. */
const MONTHS = [0, 2, 6.99, 7.01, 29.99, 30.01, 89, 95].map((daysAgo, index) => ({ daysAgo, usd: 2 ** index }));

const choose = (page, name) => page.locator('label', { hasText: name }).first().click();
const pricedIs = (page, text) => page.getByRole('region', { name: 'Priced', exact: true }).getByText(text).waitFor();
const rowsOf = async (page) =>
  (await page.locator('tbody.tree tr').allInnerTexts()).map((row) => row.replace(/\s+/g, ' ').trim());

test("today's spend is that of `usage`, and a cap that counts more says so and decides when it is reached", async () => {
  const box = sandbox();
  const { first, ask } = await routed(box, { first: costing(3) }, '[budget]\ndaily_usd = 5');
  box.write('project/sonata.toml', modelTables('first', first.url, costing(1)));
  first.script(chat.says('Done.'));
  await ask({ model: 'first' });

  const { page, sees, card } = await openPage(box);
  await sees('The cap counts $3.00 of $5.00');
  expect((await box.json(['usage', '--since', 'today'])).total.pricedUsd).toBe(1);
  expect(await card('Spent today')).toMatch(/^Spent today\s+\$1\.00\s+The cap counts/);
  expect(await card('Today in this project')).toContain(box.project);
  expect(await box.sonata(['status'])).toContain('$1.00 on this machine, cap counts $3.00 of $5.00');
  expect(await box.sonata(['statusline'], { input: '{}' })).toContain('$1.00 today (cap counts $3.00 of $5.00)');

  await ask({ model: 'first' });
  expect((await ask({ model: 'first' })).status).toBe(402);
  await page.keyboard.press('2');
  await sees('The cap counts $6.00 of $5.00 · Cap reached');
  expect(await box.sonata(['status'])).toContain('$2.00 on this machine, cap counts $6.00 of $5.00, cap reached');
});

test('a task has the cost and the id that `usage --by task` gives it, and each model has its own cost', async () => {
  const box = sandbox();
  const { first, second, ask } = await routed(box, { first: costing(0.02), second: costing(0.15) });
  first.script(...Array(4).fill(chat.says('Done.')), refuses(429, 'Slow down.', { 'retry-after': '600' }));
  second.script(chat.says('Done.'));
  await ask({}, asAgent('a1000000ffff'));
  for (const child of ['b1000000ffff', 'b2000000ffff']) await ask({ model: 'second' }, asAgent(child, 'a1000000ffff'));
  for (let call = 0; call < 4; call++) await ask({}, asAgent('c1000000ffff'));

  const { page, sees } = await openPage(box);
  await sees('c1000000');
  expect(await rowsOf(page)).toEqual(
    [
      /code-simple c1000000 in all 4 .* \$0\.21/,
      /^first 3 .* \$0\.06$/,
      /^second 1 .* \$0\.15$/,
      /code-simple a1000000 in all, with 2 agents 3 .* \$0\.32/,
      /^first 1 .* \$0\.02$/,
      /b1000000 second 1 .* \$0\.15/,
      /b2000000 second 1 .* \$0\.15/,
    ].map((row) => expect.stringMatching(row)),
  );
  expect(await box.sonata(['usage', '--by', 'task'])).toMatch(/a1000000 +3 .*\$0\.32\n[^]+c1000000 +4 .*\$0\.21\n/);
});

test('each period has the figures of `usage`, and every choice outlives a reload and a change of view', async () => {
  const box = sandbox();
  await withLedger(box, [
    ...MONTHS,
    { covered: 0.5, model: 'plan', route: 'judge', usage: { input: 3000, output: 40 }, isEstimated: true },
    { unpricedTokens: 1200, model: 'local' },
  ]);
  const { page, sees, card } = await openPage(box);
  await page.keyboard.press('2');
  await pricedIs(page, formatUsd((await box.json(['usage'])).total.pricedUsd));
  const periods = { Today: ['today', 1], '7 days': ['7d', 7], '90 days': ['90d', 127], '30 days': ['30d', 31] };
  for (const [name, [since, usd]] of Object.entries(periods)) {
    await choose(page, name);
    await pricedIs(page, formatUsd(usd));
    const { total } = await box.json(['usage', '--since', since]);
    expect(total).toMatchObject({ pricedUsd: usd, coveredUsd: 0.5, unpricedTokens: 1200 });
    expect((await card('Covered')) + (await card('Unpriced'))).toMatch(/\$0\.50[^]+1\.2K/);
  }
  expect(await card('Spent today')).toMatch(/\$1\.00\s+1\.2K unpriced tokens/);
  expect(await card('Who did the work')).toMatch(/The judge\s+1\s+3K \/ 40\s/);
  expect(await box.sonata(['usage'])).toMatch(/The judge +1 +3K +0% +40 [^]+The tokens of 1 attempt are estimated/);
  await sees('The tokens of 1 attempt are estimated');

  await choose(page, 'Covered');
  await page.keyboard.press('3');
  await choose(page, 'code-complex');
  await page.reload();
  await sees('Tiers');
  expect(await page.getByRole('radio', { name: 'code-complex' }).isChecked()).toBe(true);
  await page.keyboard.press('2');
  await pricedIs(page, '$31.00');
  expect(await page.getByRole('radio', { name: 'Covered' }).isChecked()).toBe(true);
});

test('while the router is down, a choice shows its own last figures or says that it has none', async () => {
  const box = sandbox();
  const router = await withLedger(box, MONTHS);
  const { page, sees } = await openPage(box);
  await sees('Sessions');
  await page.keyboard.press('2');
  await choose(page, '30 days');
  await pricedIs(page, '$31.00');
  await router.crash();

  await choose(page, '90 days');
  await sees('This was not read before the router stopped answering.');
  expect(await page.locator('main').innerText()).not.toContain('$');
  await page.keyboard.press('1');
  await sees('What you see is from');
  await sees('Sessions');
  await page.keyboard.press('3');
  await sees('This was not read before the router stopped answering.');
  await page.keyboard.press('2');
  await choose(page, '30 days');
  await pricedIs(page, '$31.00');
  await sees('What you see is from');

  await choose(page, '90 days');
  await serve(box);
  await pricedIs(page, '$127.00');
  expect(await page.locator('main').innerText()).not.toContain('What you see is from');
});

test('a slow reply leaves no other period on show, and a late one does not replace the chosen period', async () => {
  const box = sandbox();
  await withLedger(box, MONTHS);
  const { page, sees } = await openPage(box);
  await page.keyboard.press('2');
  await pricedIs(page, '$7.00');
  let hold;
  const held = new Promise((resolve) => (hold = resolve));
  await page.route(/api\/spend.*since=90d/, hold);

  await choose(page, '90 days');
  await sees('Reading…');
  expect(await page.locator('main').innerText()).not.toContain('$');
  await choose(page, '30 days');
  await pricedIs(page, '$31.00');
  const late = await held;
  await late.continue();
  await (await late.request().response())?.finished();
  await page.waitForResponse(/api\/now/);
  expect(await page.getByRole('region', { name: 'Priced', exact: true }).innerText()).toContain('$31.00');
});

function endedRun(box, id, project, cost) {
  const at = Date.now();
  const settings = { tailWindowSeconds: 1, stallTimeoutSeconds: 1, runTimeoutSeconds: 1, dispatchWindowSeconds: 1 };
  const order = {
    ...{ id, task: id, title: 'Tidy up', startedAt: at, directory: project, root: project, project, settings },
    ...{ role: 'code', alias: 'kimi', candidates: [], access: 'edit', isAccessLowered: false },
  };
  const end = { state: 'DONE', at, report: 'Done.', isUnchanged: false };
  const status = { model: 'kimi', harness: 'codex', activeAt: at, approvals: [], attempts: [], end };
  const priced = cost && { cost: { priced: 0, covered: 0, unpricedTokens: 0, ...cost } };
  return createRuns(box).create({ order, status: { ...status, ...priced } }, 'Tidy up');
}

test('projects of one folder name, and runs that are unpriced, covered, free or unmeasured, are told apart', async () => {
  const box = sandbox();
  const [work, play, blog] = ['work/shop', 'play/shop', 'play/blog'].map((path) => join(box.project, path));
  await withLedger(box, [
    { project: work, session: 'one' },
    { project: blog, session: 'two' },
  ]);
  await endedRun(box, '0000000a', play, { unpricedTokens: 5400 });
  await endedRun(box, '0000000b', work, { covered: 4e8 });
  await endedRun(box, '0000000c', blog, {});
  await endedRun(box, '0000000d', blog);

  const { sees, card } = await openPage(box);
  await sees('Tidy up');
  expect(await card('Sessions')).toMatch(/\nblog two[^]+\nwork\/shop one/);
  const [shown, listed] = [await card('Dispatch runs'), await box.sonata(['runs', '--global'])];
  for (const [id, project, cost] of [
    ['0000000a', 'play/shop', '5.4K unpriced'],
    ['0000000b', 'work/shop', '$0.40 sub'],
    ['0000000c', 'blog', '$0.00'],
    ['0000000d', 'blog', undefined],
  ]) {
    expect(shown.split('\n')).toContain([id, project, 'code', 'kimi via codex', cost].filter(Boolean).join(' · '));
    const cells = listed.split('\n').find((line) => line.startsWith(id));
    expect(cells.split(/ {2,}/)).toEqual(expect.arrayContaining([project, cost ?? '-']));
  }
});
