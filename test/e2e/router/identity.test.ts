import { once } from 'node:events';
import { rmSync } from 'node:fs';
import net from 'node:net';
import { expect, test } from '@jest/globals';
import { challenge } from '../../../src/adapters/router-process/proof.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { eventually } from '../../support/eventually.js';
import { chat } from '../../support/replies.js';
import { configure, routed, serve } from '../../support/routed.js';
import { BIN, freePort } from '../../support/sandbox.js';
import { streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

/** Listens in this process, and keeps all that it is sent. */
async function squat(box, port, answer) {
  const heard = [];
  const server = net.createServer((socket) => {
    box.defer(() => socket.destroy());
    socket.on('error', () => {}).on('data', (data) => heard.push(String(data)) && answer(socket, String(data)));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  box.defer(() => server.close());
  return heard;
}

const says = (body) => (socket) => socket.end(`HTTP/1.1 200 OK\r\n\r\n${JSON.stringify(body)}`);

const outcomeOn = async (box, port, withinMs = 20_000) =>
  (await challenge(machinePaths(box.home, {}), port, withinMs)).outcome;

/** Runs the hook before a prompt, after `shell` and in a session that is routed to `url`. */
async function prompt(box, url, shell = '') {
  const { command } = JSON.parse(box.read('.claude/settings.json')).hooks.UserPromptSubmit[0].hooks[0];
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's1', cwd: box.project });
  const run = await box.exec('sh', ['-c', `${shell}\n${command}`], { input, env: { ANTHROPIC_BASE_URL: url } });
  expect([run.status, run.stderr]).toEqual([0, '']);
  return JSON.parse(run.stdout || '{}');
}

async function hooked() {
  const box = sandbox();
  const setup = await configure(box);
  await box.sonata(['route', 'on', '--global']);
  return { box, ...setup };
}

const askClaude = async (url) =>
  (await fetch(`${url}/v1/messages`, { method: 'POST', body: '{"model":"claude-opus-5"}' })).text();

test('a proof is good for one challenge, on one port', async () => {
  const { box, port, url } = await routed(sandbox());
  const [relaying, replaying] = [await freePort(), await freePort()];
  await squat(box, relaying, (socket, request) => net.connect(port, '127.0.0.1').end(request).pipe(socket));
  await squat(box, replaying, says(await (await fetch(`${url}/__sonata_health?challenge=old`)).json()));
  expect(await Promise.all([port, relaying, replaying].map((each) => outcomeOn(box, each)))).toEqual([
    'proved',
    'unproved',
    'unproved',
  ]);
});

test('a router that has given up its port proves nothing over a connection that is still open', async () => {
  const { box, port, router } = await routed(sandbox());
  const socket = net.connect(port, '127.0.0.1');
  socket.write('GET /__sonata_health?challenge=late HTTP/1.0\r\n');
  await box.sonata(['stop']);
  socket.write('Host: 127.0.0.1\r\n\r\n');
  expect((await socket.toArray()).join('')).toContain('"proof":null');
  await router.closed;
});

test('a listener that hangs or floods is given up on', async () => {
  const box = sandbox();
  const [hanging, flooding] = [await freePort(), await freePort()];
  await squat(box, hanging, () => {});
  await squat(box, flooding, function flood(socket) {
    socket.write('x'.repeat(65_536), (error) => error || flood(socket));
  });
  expect([await outcomeOn(box, hanging, 50), await outcomeOn(box, flooding, 1e6)]).toEqual(['silent', 'unproved']);
});

test("a program that claims to be the router gets no prompt and no token, and the pid it names isn't signalled", async () => {
  const { box, port, url } = await hooked();
  const { child: bystander } = box.spawn('sleep', ['600']);
  const claim = { sonata: true, pid: bystander.pid, port, version: '0.0.1', startedAt: 0 };
  box.write(`${box.state}/router.json`, JSON.stringify(claim));
  const heard = await squat(box, port, says(claim));
  const named = new RegExp(`held by another program \\(.*pid ${process.pid}\\).*sonata init`);

  expect(await prompt(box, url)).toEqual({ decision: 'block', reason: expect.stringMatching(named) });
  expect(await prompt(box, 'https://api.anthropic.com')).toEqual({ systemMessage: expect.stringMatching(named) });
  for (const command of ['restart', 'code', 'env', 'ui', 'serve'])
    expect(await box.run([command])).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(named) });
  expect(await box.sonata(['status'])).toMatch(named);
  expect(await box.sonata(['stop'])).toContain('not running');
  expect(heard.join()).not.toContain(JSON.parse(box.read(`${box.state}/token.json`)).token);
  expect(bystander.signalCode).toBeNull();
});

test("another home's router on the port is named and left running", async () => {
  const [theirs, box] = [await routed(sandbox()), sandbox()];
  box.write(box.machineConfig, theirs.box.read(theirs.box.machineConfig));
  expect((await box.run(['restart'])).stderr).toMatch(
    new RegExp(`router with another state folder \\(.*pid ${theirs.router.child.pid}\\)`),
  );
  expect(await outcomeOn(theirs.box, theirs.port)).toBe('proved');
});

test('a suspended router is reported as frozen, and the next prompt replaces it and lets it finish', async () => {
  const { box, first, ask, router, url } = await routed(sandbox());
  await box.sonata(['route', 'on', '--global']);
  let release;
  first.script(streams(chat.text('Whole.'), () => new Promise((done) => (release = done)), chat.finish()));
  const inFlight = ask();
  await eventually(() => release);
  router.child.kill('SIGSTOP');
  expect(await box.sonata(['status'])).toContain(`(pid ${router.child.pid}) is frozen`);
  expect(await prompt(box, url)).toEqual({});
  release();
  expect([(await inFlight).text, await router.closed]).toEqual(['Whole.', [0, null]]);
  expect(await askClaude(url)).toContain('From Claude.');
});

test('restart ends a router that is stuck in a loop', async () => {
  const box = sandbox();
  const { url } = await configure(box);
  box.write('stick.cjs', "process.on('SIGUSR2', () => { console.error('stuck'); for (;;); });");
  const router = await serve(box, { env: { NODE_OPTIONS: `--require ${box.path('stick.cjs')}` } });
  router.child.kill('SIGUSR2');
  await eventually(() => router.log().includes('stuck'));
  await box.sonata(['restart']);
  expect([await router.closed, await askClaude(url)]).toEqual([[null, 'SIGKILL'], expect.stringContaining('Claude')]);
});

test('a router whose state folder is gone is reported as that, and restart replaces it', async () => {
  const { box, port, router, ask, first } = await routed(sandbox());
  first.script(chat.says('ok'));
  await ask();
  rmSync(box.state, { recursive: true });
  const said = `(pid ${router.child.pid}) is running, but its state folder is gone`;
  for (const command of ['status', 'doctor']) expect((await box.run([command])).stdout).toContain(said);
  await box.sonata(['restart']);
  expect([await router.closed, await outcomeOn(box, port)]).toEqual([[0, null], 'proved']);
});

test('a prompt replaces the router of a release that knows no challenge', async () => {
  const { box, port, url } = await hooked();
  box.write(
    'old/sonata.js',
    `require('http').createServer((request, response) => {
      response.statusCode = request.url.startsWith('/__sonata_health') ? 200 : 403;
      response.end(JSON.stringify({ sonata: true, pid: process.pid, port: ${port}, version: '0.1.0', startedAt: 0 }));
    }).listen(${port}, '127.0.0.1', () => console.log('up'));`,
  );
  const old = box.spawn(process.execPath, [box.path('old/sonata.js'), 'serve']);
  await once(old.child.stdout, 'data');
  expect(await box.sonata(['status'])).toContain(`(pid ${old.child.pid}) is that of an older sonata`);
  expect(await prompt(box, url)).toEqual({});
  expect([await old.closed, await outcomeOn(box, port)]).toEqual([[null, 'SIGTERM'], 'proved']);
});

const NO_WRITES = 'ulimit -f 0';

test.each(['kept', 'lost'])('where no file can be written, prompts pass with the token %s', async (token) => {
  const { box, url } = await hooked();
  box.defer(() => box.run(['stop']));
  if (token === 'lost') rmSync(`${box.state}/token.json`);
  expect(await prompt(box, url, NO_WRITES)).toEqual({});
  const pid = async () => (await (await fetch(`${url}/__sonata_health`)).json()).pid;
  const first = await pid();
  expect(await prompt(box, url, NO_WRITES)).toEqual({});
  expect([await pid(), await askClaude(url)]).toEqual([first, expect.stringContaining('From Claude.')]);
});

test('the router starts with no state folder to be had, in the background and the foreground', async () => {
  const box = sandbox();
  const { url } = await configure(box);
  box.write('.local', 'not a folder');
  box.defer(() => box.run(['stop']));
  const { pid } = await box.json(['serve', '--daemon']);
  expect(await askClaude(url)).toContain('From Claude.');
  expect(await box.sonata(['status'])).toContain(`(pid ${pid}) cannot read or write its token`);
  expect(await box.json(['stop'])).toMatchObject({ wasRunning: true, pid });
  await serve(box);
  expect(await askClaude(url)).toContain('From Claude.');
});

test('after its terminal has closed, the router finishes and records the calls in flight', async () => {
  const box = sandbox();
  const { first, url } = await configure(box, { first: { model: 'price = { input = 0, output = 1000 }' } });
  const { child, closed } = box.spawn(process.execPath, [BIN, 'serve']);
  for (const output of [child.stdout, child.stderr]) output.destroy();
  await eventually(async () => (await box.json(['status'])).router);
  let release;
  const finish = chat.finish('stop', { completion_tokens: 10 });
  first.script(streams(chat.text('Whole.'), () => new Promise((done) => (release = done)), finish));
  const inFlight = fetch(`${url}/v1/messages`, {
    method: 'POST',
    headers: { 'x-sonata-token': JSON.parse(box.read(`${box.state}/token.json`)).token },
    body: JSON.stringify({ model: 'first', max_tokens: 1000, messages: [{ role: 'user', content: 'Hi.' }] }),
  });
  await eventually(() => release);
  child.kill('SIGHUP');
  await eventually(async () => !(await box.json(['status'])).router);
  child.kill('SIGHUP');
  release();
  expect([await (await inFlight).text(), await closed]).toEqual([expect.stringContaining('Whole.'), [0, null]]);
  expect((await box.json(['usage'])).total).toMatchObject({ pricedUsd: 0.01, estimatedAttempts: 0 });
});
