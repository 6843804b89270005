import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { eventually } from '../../support/eventually.js';
import { chat } from '../../support/replies.js';
import { asAgent, configure, modelTables, routed, routerHeaders, serve } from '../../support/routed.js';
import { freePort } from '../../support/sandbox.js';
import { hang, streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const DOLLAR = { first: { model: 'price = { input = 0, output = 1000 }' } };

test.each(['restart', 'stop'])('%s lets a request in flight finish, and the old router then exits', async (command) => {
  const { box, first, ask, router } = await routed(sandbox());
  const { promise: released, resolve: release } = withResolvers();
  first.script(
    streams(chat.text('Whole.'), () => released, chat.finish()),
    chat.says('New.'),
  );
  const inFlight = ask();
  await eventually(() => first.requests.length > 0);
  await box.sonata([command]);
  const { router: after } = await box.json(['status']);
  if (command === 'stop') expect(after).toBeNull();
  else expect([after.pid === router.child.pid, (await ask()).text]).toEqual([false, 'New.']);
  release();
  expect((await inFlight).text).toBe('Whole.');
  expect(await router.closed).toEqual([0, null]);
  expect((await box.json(['usage'])).total).toMatchObject({ requests: command === 'stop' ? 1 : 2, failedAttempts: 0 });
});

function withResolvers() {
  let resolve;
  return { promise: new Promise((settle) => (resolve = settle)), resolve };
}

test('daemons that start together leave one router, and a second in the foreground is refused', async () => {
  const box = sandbox();
  await configure(box);
  const started = await Promise.all([1, 2, 3].map(() => box.json(['serve', '--daemon'])));
  expect(new Set(started.map(({ pid }) => pid)).size).toBe(1);
  expect(await box.run(['serve'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/already running.*sonata restart/),
  });
});

test('a port that another program holds is named, with the fix', async () => {
  const box = sandbox();
  const { first, port } = await configure(box);
  box.write(
    box.machineConfig,
    box.read(box.machineConfig).replace(`router = ${port}`, `router = ${new URL(first.url).port}`),
  );
  expect(await box.run(['serve', '--daemon'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/another program.*\[native\.ports\] router/),
  });
});

test('after the port is edited, the router is still found, and restart moves it', async () => {
  const { box, port, router } = await routed(sandbox());
  const moved = await freePort();
  box.write(box.machineConfig, box.read(box.machineConfig).replace(`router = ${port}`, `router = ${moved}`));
  expect(await box.sonata(['status'])).toContain(`now says port ${moved}`);
  expect((await box.json(['restart'])).port).toBe(moved);
  expect(await router.closed).toEqual([0, null]);
});

test('a crash loses no answered request, and the call that it broke off counts against the cap', async () => {
  const { box, first, ask, router } = await routed(sandbox(), DOLLAR, '[budget]\ndaily_usd = 1');
  first.script(chat.says('ok', { completion_tokens: 500 }), streams(hang));
  await ask();
  const broken = ask().catch(() => {});
  await eventually(() => first.requests.length === 2);
  await router.crash();
  await broken;
  await serve(box);
  // It waits for the dead router's lease to lapse.
  expect(await ask()).toMatchObject({ status: 402, error: expect.stringContaining(box.machineConfig) });
  expect((await box.json(['usage'])).total).toMatchObject({ pricedUsd: 1, requests: 1, estimatedAttempts: 1 });
});

test('an old router and its successor share one cap', async () => {
  const { box, first, ask } = await routed(sandbox(), DOLLAR, '[budget]\ndaily_usd = 2');
  const { promise: released, resolve: release } = withResolvers();
  first.script(streams(chat.text('ok'), () => released, chat.finish('stop', { completion_tokens: 1000 })));
  const early = ask({}, asAgent('early'));
  await eventually(() => first.requests.length === 1);
  await box.sonata(['restart']);
  const late = [1, 2, 3].map((agent) => ask({}, asAgent(`late-${agent}`)));
  await eventually(() => first.requests.length === 2);
  release();
  expect((await Promise.all([early, ...late])).map(({ status }) => status).sort()).toEqual([200, 200, 402, 402]);
});

test('while another program locks the ledger, Claude is served and metered work is told to retry', async () => {
  const { box, first, ask, post } = await routed(sandbox(), DOLLAR);
  first.script(chat.says('ok'));
  await ask();
  const locker = new Database(`${box.state}/ledger.db`).exec('begin immediate');
  box.defer(() => locker.close());
  const metered = ask();
  expect(await Promise.race([metered, post({ model: 'claude-opus-5' }).then((reply) => reply.text())])).toContain(
    'From Claude.',
  );
  expect(await metered).toMatchObject({ status: 529, error: expect.stringMatching(/ledger\.db.*locked/) });
  locker.exec('rollback');
  expect((await ask()).text).toBe('ok');
});

test("a project's linked worktrees share its cap and its usage", async () => {
  const { box, first, ask } = await routed(sandbox());
  const tiers = '[tiers.code]\nsimple = ["first"]\ncomplex = ["first"]\n[budget]\ndaily_usd = 2';
  box.write('project/sonata.toml', modelTables('first', first.url, DOLLAR.first) + tiers);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start'], ['worktree', 'add', '../linked']])
    box.git(args);
  first.script(chat.says('ok', { completion_tokens: 1000 }));
  const inWorktree = routerHeaders(box, box.path('linked'));
  expect([await ask(), await ask({}, inWorktree), await ask({}, inWorktree)].map(({ status }) => status)).toEqual([
    200, 200, 402,
  ]);
  expect((await box.json(['usage', '--project'])).total.pricedUsd).toBe(2);
});
