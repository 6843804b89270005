import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { createRuns } from '../../../src/adapters/runs/runs.js';
import { statePath } from '../../../src/adapters/system/state-files.js';
import { eventually } from '../../support/eventually.js';
import { chat } from '../../support/replies.js';
import { asAgent, configure, routed, routerHeaders, serve } from '../../support/routed.js';
import { refuses, streams } from '../../support/scripted-gateway.js';
import { inTerminal } from '../../support/terminal.js';
import { sandbox } from '../../support/use-sandbox.js';
import { openPage, visit } from './browser.js';

const MARKUP = '<img src=x><b>bold</b>';

function finishedRun(box, title, report) {
  const [id, at, { project }] = ['0123abcd', Date.now(), box];
  const settings = { tailWindowSeconds: 1, stallTimeoutSeconds: 1, runTimeoutSeconds: 1, dispatchWindowSeconds: 1 };
  const order = {
    ...{ id, task: id, title, startedAt: at, directory: project, root: project, project, settings },
    ...{ role: 'code', alias: 'kimi', candidates: [], access: 'edit', isAccessLowered: false },
  };
  const end = { state: 'DONE', at, report, isUnchanged: false };
  const status = { model: 'kimi', harness: 'codex', activeAt: at, approvals: [], attempts: [], end };
  return createRuns(box).create({ order, status }, title);
}

test('every view shows what the router did, by keyboard, with outside text as text and nothing from elsewhere', async () => {
  const box = sandbox();
  const models = { first: {}, second: { model: 'price = { input = 10000, output = 10000 }' } };
  const { first, second, claude, ask, url } = await routed(box, models, '[budget]\ndaily_usd = 500');
  const rows = ['first', 'second'].map((name, index) => ({
    model: `${name}-model`,
    effort: 'default',
    score: 40 + index,
    costPerTaskUsd: 1 + index,
  }));
  const board = { source: 'epoch', credit: `Scores: ${MARKUP}`, fetchedAt: Date.now(), rows };
  box.write(join(statePath(box, 'caches'), 'scores.json'), JSON.stringify({ version: 1, board }));
  let release;
  const released = new Promise((resolve) => (release = resolve));
  first.script(refuses(429, `Slow down ${MARKUP}`, { 'retry-after': '600' }));
  second.script(
    chat.says('Done.'),
    streams(() => released, chat.text('Done.'), chat.finish()),
  );
  await ask({}, asAgent('parent'));
  const child = ask({}, asAgent('child', 'parent'));
  await eventually(() => second.requests.length === 2);
  await finishedRun(box, `Title ${MARKUP}`, `Report ${MARKUP}`);

  const { page, errors, requested, sees, card } = await openPage(box);
  await sees('1 in flight');
  expect(await card('Sessions')).toMatch(
    /code-simple\s+parent[^]+second\s+1\s+100 \/ 10\s+\$1\.10[^]+Level 2:\s+code-simple\s+child\s+second[^]+in flight/,
  );
  expect(await card('Failovers')).toMatch(
    /first\s+rate limited \(429\)\s+Gateway first: Slow down.*\s+second\s+answered/,
  );
  expect(await card('Cooling')).toMatch(/Until .*, in \d+ min\s+.*<img src=x><b>bold/);
  await page.locator('summary', { hasText: 'Title' }).press('Enter');
  await sees(`Report ${MARKUP}`);
  expect(await page.locator('main img, main b').count()).toBe(0);
  release();
  await child;
  await sees('No model is being called');

  await page.keyboard.press('2');
  await sees('daily cap $500.00');
  expect(await card('By model')).toMatch(/second\s+2\s+\$2\.20/);
  await page.getByRole('radio', { name: 'Priced', exact: true }).press('ArrowRight');
  await sees('Nothing was covered in this period.');

  await page.keyboard.press('3');
  await sees(`Scores: ${MARKUP}`);
  await page.locator('svg').getByText('second').waitFor();
  expect(await card('Candidates')).toMatch(
    /second.*\s41\.0\s+\$2\.00\s+–\s+–\s+\$1\.10\s+[\d.]+ s\s+0%\s+0%\s+2 tasks, 2 calls/,
  );

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
  expect(errors).toEqual([]);
  expect(requested.filter((address) => !address.startsWith(`${url}/__sonata/ui/`))).toEqual([]);
  expect(claude.requests).toEqual([]);
});

test("Spend draws a project's own cap, and does not say that no cap is set", async () => {
  const box = sandbox();
  const { first, ask } = await routed(box, { first: { model: 'price = { input = 10000, output = 10000 }' } });
  first.script(chat.says('Done.'));
  await ask({}, asAgent('parent'));
  box.write('project/sonata.toml', '[budget]\ndaily_usd = 5');

  const { page, sees, card } = await openPage(box);
  await sees('Live');
  await page.keyboard.press('2');
  await sees("this project's daily cap $5.00");
  expect(await card('Spent today')).toMatch(/\$1\.10\s+No daily cap for this machine/);
});

test('the page that a terminal opens outlives a reload and its router, and asks only what needs the user while hidden', async () => {
  const box = sandbox();
  const { url } = await configure(box);
  const router = await serve(box);
  box.write('bin/browser', '#!/bin/sh\necho "$1" > "$HOME/opened"\n', 0o755);
  const terminal = inTerminal(box, ['ui'], { BROWSER: 'browser' });
  expect(await terminal.exitCode).toBe(0);
  const opened = box.read('opened').trim();
  expect(opened + terminal.output()).not.toContain(routerHeaders(box)['x-sonata-token']);

  const { page, sees } = await visit(box, opened);
  await sees('No agents in the past 24 hours');
  expect(page.url()).toBe(`${url}/__sonata/ui/?${new URLSearchParams({ project: box.project })}`);
  expect(await page.context().cookies()).toEqual([]);
  await (await visit(box, opened)).sees('This page needs its key');

  await page.clock.install();
  await page.reload();
  await sees('No agents in the past 24 hours');
  await router.crash();
  await sees('The router is not answering');
  await serve(box);
  await sees('Live');

  await page.evaluate(`{
    Object.defineProperty(document, 'hidden', { value: true });
    window.asked = [];
    window.fetch = (path) => new Promise(() => window.asked.push(path));
  }`);
  await page.clock.runFor(60_000);
  expect((await page.evaluate('window.asked')).join()).not.toMatch(/api\/(?!attention)/);
});

test('`sonata ui` starts the router, and its link can read but neither spend nor stop', async () => {
  const box = sandbox();
  const { url, first, claude } = await configure(box);
  const key = new URL((await box.sonata(['ui'])).trim()).hash.replace('#key=', '');
  const statusOf = async (
    method,
    path,
    headers = { 'x-sonata-view-key': key, 'x-sonata-token': key },
    body = undefined,
  ) => (await fetch(url + path, { method, headers, body })).status;

  expect(await statusOf('GET', '/__sonata/ui/api/now')).toBe(200);
  expect(await statusOf('GET', '/__sonata/ui/api/now', {})).toBe(403);
  expect(
    await statusOf('GET', '/__sonata/ui/api/now', { 'x-sonata-view-key': key, origin: 'http://127.0.0.1:1' }),
  ).toBe(403);
  expect(await statusOf('POST', '/__sonata/ui/api/now')).toBe(405);
  expect(await statusOf('GET', '/__sonata/ui/api/spend?since=1000000000d')).toBe(400);
  expect(await statusOf('GET', '/__sonata/ui/..%2fsonata.js')).toBe(404);
  expect(await statusOf('POST', '/__sonata/stop')).toBe(403);
  const request = { model: 'sonata-code-simple', max_tokens: 1, messages: [{ role: 'user', content: 'Hi' }] };
  expect(await statusOf('POST', '/v1/messages', undefined, JSON.stringify(request))).toBe(403);
  expect([...first.requests, ...claude.requests]).toEqual([]);
  expect((await fetch(`${url}/__sonata/ui`)).headers.get('content-security-policy')).toMatch(/^default-src 'none'/);
});

test('Models shows what a real trial and a checked run found, until its order is adopted', async () => {
  const box = sandbox();
  const tasks = ['alpha', 'beta', 'gamma'];
  box.git(['init', '-q']);
  box.git(['commit', '-q', '--allow-empty', '-m', 'Begin']);
  for (const name of tasks) {
    box.write(`project/lib/${name}.sh`, `echo ${name}\n`);
    box.write(`project/tests/${name}_test.sh`, `[ "$(sh lib/${name}.sh)" = ${name} ]\n`);
    box.git(['add', '-A']);
    box.git(['commit', '-qm', `Add the script ${name}`]);
  }
  const priced = (usd) => ({ model: `price = { input = ${usd}, output = ${usd} }` });
  const review =
    '[models.cx]\nharness = "codex"\nid = "m1"\n[tiers.review]\nsimple = ["cx", "claims", "solves"]\ncomplex = ["solves"]';
  const { claims, solves } = await configure(box, { claims: priced(100), solves: priced(1000) }, review);
  claims.script(chat.says('Done.'));
  solves.script((response, { body: { messages } }) => {
    const [, name] = /## Task.*?Add the script (\w+)/.exec(JSON.stringify(messages));
    const write = chat.calls('Write', { file_path: `lib/${name}.sh`, content: `echo ${name}\n` });
    return (messages.some(({ role }) => role === 'tool') ? chat.says('Done.') : write)(response);
  });
  const check = 'for file in tests/*.sh; do sh "$file" || exit 1; done';
  const tier = ['--tier', 'code-simple', '--permission-mode', 'acceptEdits'];
  await box.sonata(['trial', ...tier, '--check', check, '--tasks', '3', '--yes']);
  await box.sonata(['dispatch', ...tier, '--check', 'test -f lib/delta.sh', 'Add the script delta']);
  expect(await box.sonata(['agents', '--list'])).toContain(
    'passed 100% of 4 tasks (1 by check, 3 by trial), $0.22 per passed task',
  );

  const { page, errors, sees, card } = await openPage(box);
  await sees('Live');
  await page.keyboard.press('3');
  await page.locator('svg').getByText('solves').waitFor();
  expect(await page.locator('main').innerText()).toMatch(
    /solves frontier\s+3 of 3\s+44% to 100%\s+\$0\.22[^]+claims\s+0 of 3\s+0% to 56%/,
  );
  expect(await card('Candidates')).toMatch(
    /claims.*\s+code: passed 0% of 4 tasks\s+–[^]+solves.*\s+code: passed 100% of 4 tasks\s+\$0\.22/,
  );
  expect(await card('What the trials suggest')).toMatch(
    /code-simple\s+solves\s+claims\s+review-simple\s+cx\s+harness only\s+solves\s+claims/,
  );

  await box.sonata(['agents', '--adopt-trials']);
  await page.reload();
  await sees('The trials give no reason to change an order.');
  expect(errors).toEqual([]);
}, 240_000);
