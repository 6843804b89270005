import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import { describe, expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { anthropic, chat } from '../../support/replies.js';
import { asAgent, routed, serve, TASK } from '../../support/routed.js';
import { answersJson, cut, hang, pause, refuses, sse, startGateway, streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

async function send(url, { method = 'POST', path = '/v1/messages', headers = {}, body = undefined }) {
  const request = http.request(url, { method, path, headers, agent: false });
  request.on('error', () => {}).end(body);
  const [response] = await once(request, 'response');
  const raw = await buffer(response);
  return { status: response.statusCode, headers: response.headers, raw, text: String(raw) };
}

describe('a tier over real sockets', () => {
  test.each([
    ['a reset before any reply', (response) => response.destroy()],
    ['a cut in mid-text', streams(chat.text('Half an ans'), cut)],
    ['a cut after a whole call', streams(chat.call('Read', {}), cut)],
    ['an error body that never ends', (response) => response.writeHead(500).write('x'.repeat(2 ** 21))],
  ])('survives %s, as the official SDK reads it', async (_, failure) => {
    const { first, second, url, headers } = await routed(sandbox());
    first.script(failure);
    second.script(chat.says('The whole answer.'));
    const client = new Anthropic({
      baseURL: url,
      apiKey: 'dummy',
      authToken: null,
      defaultHeaders: headers,
      maxRetries: 0,
    });
    const message = await client.messages
      .stream({ model: 'sonata-code-simple', max_tokens: 100, messages: [TASK] })
      .finalMessage();
    expect(message).toMatchObject({
      content: [{ text: 'The whole answer.' }],
      usage: { input_tokens: 100, output_tokens: 10 },
    });
  });

  test('a call that a gateway has seen is never sent again, however many connections are idle', async () => {
    const { first, second, ask } = await routed(sandbox());
    first.script(streams(pause(100), chat.text('Warm.'), chat.finish()));
    await Promise.all([ask(), ask(), ask()]);
    first.script((response) => pause(600)().then(() => response.destroy()));
    second.script(chat.says('Second.'));
    expect([(await ask()).text, first.requests.length]).toEqual(['Second.', 4]);
  });

  test('a model that refuses images is learned to be text-only: passed over, or sent a note', async () => {
    const { first, second, ask } = await routed(sandbox());
    const refusal = refuses(400, 'unknown variant `image_url`, expected `text`');
    first.script((response, { raw }) => (raw.includes('image_url') ? refusal : chat.says('Text only.'))(response));
    second.script(chat.says('Sighted.'));
    const messages = [
      { role: 'user', content: [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AA==' } }] },
    ];
    const replies = [await ask({ messages }), await ask({ messages }), await ask({ messages, model: 'first' })];
    expect([replies.map(({ text }) => text), first.requests.length]).toEqual([
      ['Sighted.', 'Sighted.', 'Text only.'],
      2,
    ]);
  });

  test('a key follows no redirect, and is in no error, log or ledger', async () => {
    const { box, first, second, ask, router } = await routed(sandbox());
    const elsewhere = await startGateway();
    box.defer(elsewhere.close);
    const key = 'sk-a-very-secret-key-0123456789';
    for (const name of ['first', 'second']) await box.sonata(['auth', 'add', name], { input: key });
    first.script(refuses(307, 'moved', { location: elsewhere.url }));
    second.script(refuses(401, `Incorrect key ${key} for: ${TASK.content}`));
    const { status, error } = await ask();
    expect([status, elsewhere.requests, first.requests[0].headers.authorization]).toEqual([403, [], `Bearer ${key}`]);
    expect(error + router.log() + (await box.sonata(['status']))).not.toContain('very-secret');
    const ledger = box.read(`${box.state}/ledger.db`) + box.read(`${box.state}/ledger.db-wal`);
    expect(ledger).toContain('bad-key');
    expect(ledger).not.toMatch(/very-secret|failing test/);
  });

  test('wait hints and lost causes reach the client as headers', async () => {
    const { first, second, ask } = await routed(sandbox());
    first.script(refuses(429, 'slow down', { 'retry-after': '20' }));
    second.script(refuses(429, 'slow down', { 'retry-after': '3000' }));
    const [soon, late] = [await ask(), await ask({ model: 'second' })];
    expect([soon.status, soon.headers.get('retry-after'), soon.headers.get('x-should-retry')]).toEqual([
      529,
      '20',
      null,
    ]);
    expect([late.status, late.headers.get('x-should-retry')]).toEqual([529, 'false']);
  });

  test('a client that hangs up stops the upstream call, on a tier and on Claude', async () => {
    const { first, claude, post } = await routed(sandbox());
    for (const [gateway, model] of [
      [first, 'sonata-code-simple'],
      [claude, 'claude-opus-5'],
    ]) {
      gateway.script(streams(hang));
      const client = new AbortController();
      const reply = post({ model, stream: true }, {}, { signal: client.signal }).catch(() => {});
      await eventually(() => gateway.requests.length > 0);
      client.abort();
      await expect(Promise.all([reply, gateway.requests[0].closed])).resolves.toBeDefined();
    }
  });

  test('tokens are counted without a call', async () => {
    const { first, ask } = await routed(sandbox());
    const { body } = await ask(
      { messages: [{ role: 'user', content: 'word '.repeat(2000) }] },
      {},
      { path: '/v1/messages/count_tokens?beta=true' },
    );
    expect([Math.round(body.input_tokens / 1000), first.requests]).toEqual([3, []]);
  });

  test("a search that no candidate can run goes to Claude, with the caller's credential", async () => {
    const { claude, first, post } = await routed(sandbox());
    await (
      await post({ model: 'claude-main', tools: [{ name: 'Agent' }] }, { 'x-claude-code-session-id': 'session-1' })
    ).text();
    const tools = [{ type: 'web_search_20250305', name: 'web_search' }];
    expect(await (await post({ tools, stream: true }, asAgent('a'))).text()).toContain('From Claude.');
    expect(claude.requests[1]).toMatchObject({
      body: { model: 'claude-main', tools },
      headers: { 'x-api-key': 'dummy-claude-key' },
    });
    expect(first.requests).toEqual([]);
  });
});

describe("Claude's own traffic", () => {
  test('passes byte for byte on any path, with no token, whatever the state of the config and the ledger', async () => {
    const { box, claude, url, headers, router } = await routed(sandbox());
    box.write(box.machineConfig, 'this is = = not TOML');
    await router.crash();
    box.write(`${box.state}/ledger.db`, 'not a database, but long enough to hold a header');
    await serve(box);
    const zipped = gzipSync('reply');
    claude.script((response) =>
      response.writeHead(418, { 'content-encoding': 'gzip', 'set-cookie': ['a=1', 'b=2'] }).end(zipped),
    );

    const message = Buffer.from('{ "model" : "claude-opus-5", "n": 1.0, "messages": "é\\u00e9" }');
    for (const request of [
      { path: '/v1/messages?beta=true', body: message, headers: { authorization: 'Bearer own', ...headers } },
      { path: '/v1/messages', body: gzipSync(message), headers: { 'content-encoding': 'gzip' } },
      { path: '/v1/messages/count_tokens', body: message },
      {
        path: '/v1/files/a%2Fb/../c',
        method: 'PUT',
        body: Buffer.from([0, 255]),
        headers: { 'transfer-encoding': 'chunked' },
      },
      { path: '//other.example/v1/models?limit=1000', method: 'GET' },
    ]) {
      expect(await send(url, request)).toMatchObject({
        status: 418,
        raw: zipped,
        headers: { 'set-cookie': ['a=1', 'b=2'] },
      });
      expect(claude.requests.at(-1)).toMatchObject({ url: request.path, raw: request.body ?? Buffer.alloc(0) });
    }
    expect(claude.requests[0].headers.authorization).toBe('Bearer own');
    expect(Object.keys(claude.requests[0].headers).join()).not.toContain('sonata');
  });

  test('is streamed as it comes, a cut stays a cut, and an unreachable Anthropic is named', async () => {
    const { claude, post, ask } = await routed(sandbox());
    let release;
    claude.script(streams({ type: 'ping' }, () => new Promise((resolve) => (release = resolve)), cut));
    const reader = (await post({ model: 'claude-opus-5' }, { connection: 'keep-alive' })).body.getReader();
    expect(String(Buffer.from((await reader.read()).value))).toBe(sse({ type: 'ping' }));
    await eventually(() => release);
    release();
    await expect(reader.read()).rejects.toThrow();
    claude.close();
    expect(await ask({ model: 'claude-opus-5' })).toMatchObject({
      status: 502,
      error: expect.stringContaining(claude.url),
    });
  });
});

test('foreign pages, missing tokens and bad bodies are refused, and the router carries on', async () => {
  const { url, headers, first, claude, ask } = await routed(sandbox());
  const valid = JSON.stringify({ model: 'first', messages: [TASK] });
  const nested = (depth) => `{"model":"first","messages":${'['.repeat(depth)}${']'.repeat(depth)}}`;
  const cases = [
    [{ headers: { ...headers, host: 'example.com' }, body: valid }, 403, /this machine/],
    [{ headers: { ...headers, origin: 'http://localhost:3000' }, body: valid }, 403, /this machine/],
    [{ method: 'GET', path: '/__sonata_health', headers: { origin: 'null' } }, 403, /this machine/],
    [{ body: valid }, 403, /token/],
    [{ headers: { 'x-sonata-token': 'é' }, body: valid }, 403, /token/],
    [{ path: '/__sonata/stop' }, 403, /token/],
    [{ headers, body: '{"model": ' }, 400, /not a JSON object/],
    [{ headers, body: 'null' }, 400, /not a JSON object/],
    [{ headers, body: '{"messages": []}' }, 400, /model/],
    [{ headers, body: nested(1000) }, 400, /nested/],
    [{ headers, body: nested(20_000_000) }, 400, /nested/],
    [{ headers: { ...headers, 'content-length': 65 * 2 ** 20 }, body: '{' }, 413, /64 MB/],
    [{ headers: { ...headers, 'transfer-encoding': 'chunked' }, body: Buffer.alloc(65 * 2 ** 20, ' ') }, 413, /64 MB/],
    [{ headers: { ...headers, 'content-encoding': 'gzip' }, body: gzipSync(Buffer.alloc(65 * 2 ** 20)) }, 413, /64 MB/],
  ];
  for (const [request, status, message] of cases)
    expect(await send(url, { ...request, headers: { connection: 'keep-alive', ...request.headers } })).toMatchObject({
      status,
      text: expect.stringMatching(message),
    });
  expect([first.requests, claude.requests]).toEqual([[], []]);
  first.script(chat.says('Still here.'));
  expect((await ask()).text).toBe('Still here.');
});

test('an edit to the config applies to the next request', async () => {
  const { box, first, second, ask } = await routed(sandbox(), {
    first: {},
    second: { gateway: 'provider = "anthropic"' },
  });
  first.script(answersJson(500, {}));
  second.script(anthropic.says('Second.'));
  box.write(
    box.machineConfig,
    box.read(box.machineConfig).replace('simple = ["first","second"]', 'simple = ["second"]'),
  );
  expect([(await ask()).text, first.requests]).toEqual(['Second.', []]);
});
