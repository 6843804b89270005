import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { asAgent, routed } from '../../support/routed.js';
import { refuses } from '../../support/scripted-gateway.js';
import { inTerminal } from '../../support/terminal.js';
import { sandbox } from '../../support/use-sandbox.js';

const PRICE = 'price = { input = 0, output = 1000 }';

/** One task on a priced model after a failover, a nested agent on a plan, and one call with no price. */
async function afterSomeWork() {
  const models = {
    flaky: {},
    paid: { model: PRICE },
    plan: { model: PRICE, gateway: 'billing = "subscription"' },
    local: {},
  };
  const world = await routed(sandbox(), models, '[budget]\ndaily_usd = 5');
  world.flaky.script(refuses(429, 'slow \x1b[2Jdown'));
  const usage = { completion_tokens: 1000, prompt_tokens_details: { cached_tokens: 80 } };
  for (const name of ['paid', 'plan', 'local']) world[name].script(chat.says('ok', usage));
  // Above the replies' count, so that none is taken for one that met its limit.
  const max_tokens = 1001;
  for (let turn = 0; turn < 2; turn++) await world.ask({ max_tokens }, asAgent(`parent-${turn}`));
  await world.ask({ model: 'plan@high', max_tokens }, asAgent('child', 'parent-0'));
  await world.ask({ model: 'local', max_tokens }, { 'x-claude-code-session-id': '=cmd|calc,"x"' });
  return world;
}

test('usage keeps priced, covered and unpriced apart, as a table, a tree and CSV', async () => {
  const { box } = await afterSomeWork();
  const table = await box.sonata(['usage']);
  expect(table).toMatch(/^model +requests +failed +input +cached +output +priced +covered +unpriced$/m);
  expect(table).toMatch(/^total +4 +1 +400 +80% +4K +\$2\.00 +\$1\.00 sub +1\.1K tok$/m);
  expect(await box.sonata(['usage', '--by', 'task'])).toMatch(
    /^code-simple parent-0 .*\$1\.00 +\$1\.00 sub\n└ plan@high child /m,
  );

  const [header, ...lines] = (await box.sonata(['usage', '--by', 'session', '--csv'])).trimEnd().split('\n');
  expect(header).toMatch(/^session,requests,failedAttempts,estimatedAttempts,pricedUsd,coveredUsd,unpricedTokens,/);
  expect(lines).toEqual([
    expect.stringMatching(/^session-1,3,1,0,2,1,0,/),
    expect.stringMatching(/^"'=cmd\|calc,""x""",1,0,0,0,0,1100,/),
  ]);
});

test('status says why candidates were passed over, who is cooling, and the spend against the cap', async () => {
  const { box } = await afterSomeWork();
  const text = await box.sonata(['status']);
  expect(text).toMatch(/Today +\$2\.00 of \$5\.00 on this machine, 1\.1K unpriced tokens not counted, resets in/);
  expect(text).toMatch(/Cooling\n +flaky +until \d\d:\d\d:\d\d \(\d+ s\) +rate limited: slow/);
  expect(text).toMatch(
    /code-simple +flaky +rate limited \(HTTP 429\)\n +gateway flaky: slow.*\n +paid +ok 100 in, 1K out, \$1\.00\n/,
  );
  expect(text).toMatch(/code-simple +flaky +passed over: cooling, rate limited\n +paid +ok/);
  expect(text).not.toContain('\x1b');
});

test("the status line shows the session's models and the cap, whatever it is given", async () => {
  const { box } = await afterSomeWork();
  const line = (input) => box.sonata(['statusline'], { input });
  expect(await line('{"session_id": "session-1", "workspace": null}')).toBe(
    'sonata paid ×2, plan@high · $2.00 of $5.00 today · 1.1K unpriced\n',
  );
  expect(await line('{"session_id": "another"}')).toBe('sonata idle · $2.00 of $5.00 today · 1.1K unpriced\n');
  expect(await line('not JSON')).toContain('$2.00 of $5.00');
});

test('the installed status line is the same from the router, without it, and with a stranger on its port', async () => {
  const { box, router, port, url, headers } = await afterSomeWork();
  await box.sonata(['statusline', 'on']);
  const { command } = JSON.parse(box.read('project/.claude/settings.local.json')).statusLine;
  const line = async (env = {}) =>
    (await box.exec('sh', ['-c', command], { input: '{"session_id": "session-1"}', env })).stdout;
  const expected = 'sonata paid ×2, plan@high · $2.00 of $5.00 today · 1.1K unpriced\n';
  // Only the router can answer a process that may not load SQLite.
  expect(await line({ NODE_OPTIONS: '--no-addons' })).toBe(expected);
  expect((await fetch(`${url}/__sonata/status-line?directory=/`)).status).toBe(403);
  await router.crash();
  expect(await line()).toBe(expected);

  const heard = [];
  const stranger = createServer((request, response) => {
    heard.push(request.url, ...request.rawHeaders);
    response.end('{"line": "forged"}');
  }).listen(port, '127.0.0.1');
  box.defer(() => stranger.close());
  await once(stranger, 'listening');
  expect(await line()).toBe(expected);
  expect(heard.join()).toContain('challenge');
  expect(heard.join()).not.toContain(headers['x-sonata-token']);
});

test('status --watch shows a route as it happens', async () => {
  const { box, first, ask } = await routed(sandbox());
  first.script(chat.says('ok'));
  const screen = inTerminal(box, ['status', '--watch']);
  await screen.shows('No routes');
  await ask();
  await screen.answer('ok 100 in', '\x03');
  await expect(screen.exitCode).resolves.toBeDefined();
});

test('the status line is installed and removed without a trace, and never over or above your own', async () => {
  const box = sandbox();
  await box.sonata(['statusline', 'on']);
  const { command } = JSON.parse(box.read('project/.claude/settings.local.json')).statusLine;
  expect((await box.exec('sh', ['-c', command], { input: '{}' })).stdout).toBe('sonata idle · $0.00 today\n');
  await box.sonata(['statusline', 'off']);

  const own = '{ "statusLine": { "type": "command", "command": "mine" } }';
  box.write('.claude/settings.json', own);
  for (const flags of [[], ['--global']])
    expect((await box.run(['statusline', 'on', ...flags])).stderr).toContain('it stays');
  await box.sonata(['statusline', 'off', '--global']);
  expect([box.read('.claude/settings.json'), box.exists('project/.claude')]).toEqual([own, false]);
});

test('sync gives an installed status line its timer, and neither installs one nor changes an edited one', async () => {
  const box = sandbox();
  box.write(box.machineConfig, '');
  const file = '.claude/settings.json';
  await box.sonata(['sync']);
  expect(box.exists(file)).toBe(false);
  await box.sonata(['statusline', 'on', '--global']);
  const { refreshInterval, ...untimed } = JSON.parse(box.read(file)).statusLine;
  async function synced(statusLine) {
    box.write(file, JSON.stringify({ statusLine }));
    await box.sonata(['sync']);
    return JSON.parse(box.read(file)).statusLine;
  }
  expect(await synced({ ...untimed, padding: 2 })).toEqual({ ...untimed, padding: 2 });
  expect(await synced(untimed)).toEqual({ ...untimed, refreshInterval });
  await box.sonata(['statusline', 'off', '--global']);
  expect(box.exists(file) ? box.read(file) : '').not.toContain('statusLine');
});
