import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { chat } from '../../support/replies.js';
import { asAgent, routed } from '../../support/routed.js';
import { freePort } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';
import { harnessBox } from '../harnesses/harness-box.js';
import { codex } from '../harnesses/recipes/codex.js';
import { openPage } from './browser.js';

const paste = (box, command) => box.exec('sh', ['-c', command], { cwd: box.env.TMPDIR });
const hide = (page) =>
  page.evaluate(`{
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }`);
const titled = (page, title) =>
  eventually(async () => (await page.title()) === title).catch(async () => expect(await page.title()).toBe(title));

async function withCodex(toml = '') {
  const { box, gateway } = await harnessBox(codex);
  const native = `[native]\npassthrough_url = "${gateway.url}/elsewhere"\nports.router = ${await freePort()}`;
  box.write(box.machineConfig, `${native}\n[models.cx]\nharness = "codex"\nid = "m1"\n${toml}`);
  async function begin(command) {
    const words = ['--model', 'cx', '--role', 'code', '--permission-mode', 'default', '--json', 'Make files.'];
    const { stdout, stderr } = await box.run([command, ...words]);
    if (!stdout) throw new Error(stderr);
    const { id } = JSON.parse(stdout);
    box.defer(() => box.run(['cancel', id]));
    return id;
  }
  return { box, gateway, begin };
}

test.each(['run', 'dispatch'])(
  'each approval of a %s is answered by the command printed beside it',
  async (command) => {
    const { box, gateway, begin } = await withCodex();
    const files = ['one', 'two', 'three', 'four'].map((name) => box.path(`project/${name}`));
    gateway.script(...files.map((file) => codex.shell(`touch ${file}`)), codex.says('Made them.'));
    const id = await begin(command);
    const { page, sees, card, errors } = await openPage(box);
    const printed = async (file, answer) => {
      await sees(`touch ${file}`);
      return page.locator('code', { hasText: `--${answer}` }).innerText();
    };

    const first = await printed(files[0], 'yes');
    await titled(page, '1 approval waiting · sonata');
    await eventually(async () => /agent\s+needs approval/.test(await card('Sessions')));
    expect(await box.sonata(['statusline'])).toMatch(/^sonata: 1 approval waiting/);
    expect(await paste(box, first)).toMatchObject({ status: 0 });

    await page.keyboard.press('2');
    const second = await printed(files[1], 'yes');
    for (const unseen of [first, first.replace(' 1 ', ' 2 '), `sonata approve ${id} 2 --yes`])
      expect(await paste(box, unseen)).toMatchObject({ status: 1 });
    expect(await paste(box, second)).toMatchObject({ status: 0 });
    expect(await paste(box, await printed(files[2], 'no'))).toMatchObject({ status: 0 });

    await sees(`touch ${files[3]}`);
    const status = await box.sonata(['status']);
    expect(status).toMatch(new RegExp(String.raw`^Approval: .*\n.*touch ${files[3]}[^]*Open runs[^]*${id} +PAUSED`));
    expect(await paste(box, /sonata approve .*--yes/.exec(status)[0])).toMatchObject({ status: 0 });
    expect(await box.json(['wait', id])).toMatchObject({ state: 'DONE' });
    expect(files.map(box.exists)).toEqual([true, true, false, true]);
    await titled(page, 'sonata');
    expect(errors).toEqual([]);
  },
);

test('a long approval is folded, and its commands come only with the whole of it', async () => {
  const { box, gateway, begin } = await withCodex();
  const file = box.path('project/made');
  gateway.script(codex.shell(`${'echo padding\n'.repeat(60)}touch ${file}`), codex.says('Made it.'));
  const id = await begin('run');
  const { page, sees, card } = await openPage(box);
  await sees('It is long.');
  expect(await card('Needs you')).not.toMatch(/padding|sonata approve/);

  await page.getByText('It is long.').click();
  const text = page.getByRole('region', { name: 'Needs you' }).locator('pre');
  expect(await text.innerText()).toContain(`touch ${file}`);
  expect(await text.evaluate((pre) => pre.scrollHeight - pre.clientHeight)).toBe(0);
  await paste(box, await page.locator('code', { hasText: '--yes' }).innerText());
  expect(await box.json(['wait', id])).toMatchObject({ state: 'DONE' });
  expect(box.exists(file)).toBe(true);
});

test('a run that stalls reaches the title of a hidden tab, and its commands work', async () => {
  const { box, gateway, begin } = await withCodex('[run]\nstall_timeout_seconds = 1');
  gateway.script(() => {});
  const { page, sees } = await openPage(box);
  await sees('Live');
  await hide(page);
  const id = await begin('run');
  await titled(page, '1 run stalled · sonata');
  expect(await box.sonata(['status'])).toMatch(new RegExp(`^Stalled: Run ${id}`));
  expect(await box.sonata(['statusline'])).toMatch(/^sonata: 1 run stalled/);

  await (await openPage(box)).page.getByRole('region', { name: 'Runs under way' }).getByText('1 stalled').waitFor();

  const commands = await page.getByRole('region', { name: 'Needs you' }).locator('code').allInnerTexts();
  for (const command of commands) expect(await paste(box, command)).toMatchObject({ status: 0 });
  expect(await box.json(['runs'])).toMatchObject([{ state: 'CANCELLED' }]);
  expect(await box.sonata(['statusline'])).toMatch(/^sonata idle/);
});

test('a near cap and a broken config lead every view, `status` and the status line', async () => {
  const box = sandbox();
  const models = { first: { model: 'price = { input = 10000, output = 10000 }' } };
  const { first, ask } = await routed(box, models, '[budget]\ndaily_usd = 1.25');
  first.script(chat.says('Done.'));
  expect(await ask({ max_tokens: 10 }, asAgent('agent'))).toMatchObject({ status: 200 });
  box.write('project/sonata.toml', '[budget\n');

  const { page, card } = await openPage(box);
  await titled(page, 'config broken, machine cap at 88% · sonata');
  for (const view of ['Now', 'Spend', 'Models']) {
    await page.getByRole('link', { name: view }).click();
    await page.getByRole('heading', { name: view, level: 1 }).waitFor();
    expect(await page.locator('.view > *').first().getAttribute('aria-label')).toBe('Needs you');
    expect(await card('Needs you')).toMatch(/sonata\.toml[^]*daily cap is at 88%: it counts \$1\.10 of \$1\.25/);
  }
  await page.getByText('This shows once the problem above is fixed.').waitFor();
  expect(await page.getByRole('alert').count()).toBe(1);
  expect(await box.sonata(['status'])).toMatch(/^Problem: .*sonata\.toml[^]*\nCap: .*88%[^]*\nRouter/);
  expect(await box.sonata(['statusline'])).toMatch(/^sonata: config broken, machine cap at 88%/);
});

test("the page's command confirms the project's budget from another folder", async () => {
  const box = sandbox();
  const { first, ask } = await routed(box, { first: { model: 'price = { input = 1, output = 1 }' } });
  const config = (usd) =>
    `${box.read(box.machineConfig).replace(/^\[native\]\n.*\n.*\n/, '')}[budget]\ndaily_usd = ${usd}`;
  box.write('project/sonata.toml', config(5));
  first.script(chat.calls('Bash', { command: 'make' }));
  await ask({ tools: [{ name: 'Bash', input_schema: { type: 'object' } }] }, asAgent('agent'));
  box.write('project/sonata.toml', config(50));

  const { page } = await openPage(box);
  const command = await page.locator('code', { hasText: 'budget confirm' }).innerText();
  expect((await paste(box, command)).stdout).toContain('Confirmed:');
  await titled(page, 'sonata');
});

test('a hung router is not live, and the page recovers when it wakes or is restarted', async () => {
  const box = sandbox();
  const { router } = await routed(box);
  const { page, sees } = await openPage(box);
  const link = (text) => page.getByRole('status').getByText(text).waitFor();
  await link('Live');
  router.child.kill('SIGSTOP');
  await link('Router down');
  await titled(page, 'Router down · sonata');
  router.child.kill('SIGCONT');
  await link('Live');

  router.child.kill('SIGSTOP');
  await sees('The router is not answering');
  expect(await paste(box, await page.getByRole('alert').locator('code').innerText())).toMatchObject({ status: 0 });
  await link('Live');
});

test('a router that answers but gives no report is not live, and its figures are marked as old', async () => {
  const box = sandbox();
  await routed(box);
  box.write('project/sonata.toml', '[budget\n');
  const { page, sees } = await openPage(box);
  await sees('Sessions');
  await titled(page, 'config broken · sonata');

  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(/api\//, (route) => released.then(() => route.continue()));
  await sees('What you see is from');
  await titled(page, 'config broken · Delayed · sonata');
  release();
  await page.getByRole('status').getByText('Live').waitFor();
  await page.getByText('What you see is from').waitFor({ state: 'detached' });
});
