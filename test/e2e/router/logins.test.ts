// Built routers, whose HTTPS_PROXY leads every call to the mock of ChatGPT on loopback.
import { utimesSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { ChatGpt, codexFile } from '../../adapters/logins/providers.js';
import { asAgent, configure, routerHeaders, serve, TASK } from '../../support/routed.js';
import { standInFor } from '../../support/stand-in-hosts.js';
import { sandbox } from '../../support/use-sandbox.js';

const PLAN = '[native.gateways.plan]\nauth = "codex-oauth"\n[models.gpt]\ngateway = "plan"\nid = "gpt-a"';

async function expiredLogin() {
  const [box, chatGpt] = [sandbox(), new ChatGpt()];
  box.write('codex/auth.json', codexFile(chatGpt.issue(-1000)), 0o600);
  const env = {
    ...(await standInFor(box, ['auth.openai.com', 'chatgpt.com'], chatGpt.handlers)),
    CODEX_HOME: box.path('codex'),
  };

  async function startRouter() {
    const home = sandbox();
    const { url } = await configure(home, { spare: {} }, PLAN);
    const router = await serve(home, { env });
    const body = JSON.stringify({ model: 'gpt', messages: [TASK] });
    const ask = async (agent = 'a', signal = undefined) => {
      const headers = { ...routerHeaders(home), ...asAgent(agent), connection: 'close' };
      return (await fetch(`${url}/v1/messages`, { method: 'POST', headers, body, signal })).text();
    };
    return { ...router, home, ask };
  }
  const held = () => JSON.parse(box.read('codex/auth.json')).tokens.refresh_token;
  return { box, env, chatGpt, startRouter, held };
}

test('sixteen agents and a second process cause one refresh, and codex stays logged in', async () => {
  const { chatGpt, startRouter, held } = await expiredLogin();
  const [first, second] = await Promise.all([startRouter(), startRouter()]);
  // The renewal waits until both processes have calls in flight, which they record before they meet the token.
  const isBusy = async ({ home }) => (await home.json(['status'])).inFlight.length > 0;
  chatGpt.afterRefresh = async () => {
    while (!((await isBusy(first)) && (await isBusy(second))));
  };
  const answers = await Promise.all([...Array.from({ length: 16 }, (_, at) => first.ask(`a${at}`)), second.ask()]);
  expect(answers.filter((answer) => !answer.includes('From ChatGPT.'))).toEqual([]);
  expect([chatGpt.refreshes, held()]).toEqual([1, chatGpt.live.refresh]);
  expect(first.log() + (await first.home.sonata(['status', '--json']))).not.toMatch(/secret|e30\./);
});

test('`sonata auth login` waits for the code to be entered, with no config yet', async () => {
  const { box, env, chatGpt } = await expiredLogin();
  chatGpt.polls = 2;
  const { status, stdout, stderr } = await box.run(['auth', 'login', 'codex'], {
    env: { ...env, SONATA_OFFLINE: '0' },
  });
  expect([status, stderr]).toEqual([0, expect.stringContaining('ABCD-1234')]);
  expect(stdout).toMatch(/logged in to ChatGPT as me@example\.com.*sonata init --providers codex/s);
});

test('`sonata auth login` contacts nobody under SONATA_OFFLINE', async () => {
  const { box, env, chatGpt } = await expiredLogin();
  chatGpt.polls = 2;
  const { status, stderr } = await box.run(['auth', 'login', 'codex'], { env: { ...env, SONATA_OFFLINE: '1' } });
  expect([status, stderr]).toEqual([1, expect.stringContaining('SONATA_OFFLINE is set')]);
});

test('a refresh outlasts both its client and `sonata stop`', async () => {
  const { chatGpt, startRouter, held } = await expiredLogin();
  const [router, client] = [await startRouter(), new AbortController()];
  chatGpt.afterRefresh = async () => {
    client.abort();
    await router.home.sonata(['stop']);
  };
  await expect(router.ask('a', client.signal)).rejects.toThrow();
  await router.closed;
  expect(held()).toBe('secret-refresh-2');
});

test('a crash during a refresh leaves a whole file, and a lock that the next process takes over', async () => {
  const { box, chatGpt, startRouter, held } = await expiredLogin();
  const [doomed, next] = await Promise.all([startRouter(), startRouter()]);
  const before = box.read('codex/auth.json');
  chatGpt.beforeRefresh = async () => (await doomed.crash()) && new Response('', { status: 503 });
  await expect(doomed.ask()).rejects.toThrow();
  await doomed.closed;
  expect(box.read('codex/auth.json')).toBe(before);

  chatGpt.beforeRefresh = () => undefined;
  utimesSync(box.path('codex/auth.json.lock'), 0, 0);
  expect([await next.ask(), held()]).toEqual([expect.stringContaining('From ChatGPT.'), 'secret-refresh-2']);
});
