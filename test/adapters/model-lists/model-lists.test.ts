import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { NodeHttp } from '../../../src/adapters/http/node-http.js';
import { createModelLists } from '../../../src/adapters/model-lists/model-lists.js';

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterEach(() => {
  server.resetHandlers();
  delete process.env.SONATA_OFFLINE;
});
afterAll(() => server.close());

const ACME = 'https://acme.example/v1';
const list = (baseUrl, key = 'good', isPreset = false) =>
  createModelLists({ http: new NodeHttp('0') }).list({ baseUrl, key, isPreset });
const open = (url, body) => http.get(url, () => HttpResponse.json(body));
const guarded = (url, header, body, status = 401) =>
  http.get(url, ({ request }) =>
    request.headers.get(header)?.endsWith('good')
      ? HttpResponse.json(body(new URL(request.url).searchParams))
      : HttpResponse.json({ error: { message: 'API key not valid' } }, { status }),
  );

test('a list proves a key only where it is refused without one', async () => {
  server.use(guarded(`${ACME}/models`, 'authorization', () => ({ data: [{ id: 'a' }] })));
  expect([await list(ACME), await list(ACME, 'bad')]).toMatchObject([{ provesKey: true }, { outcome: 'refused' }]);
  server.use(open(`${ACME}/models`, { data: [{ id: 'a' }] }));
  expect(await list(ACME, 'bad')).toMatchObject({ outcome: 'listed', provesKey: false });
});

test("OpenRouter's key is checked at /key, and its prices are per token", async () => {
  const base = 'https://openrouter.ai/api/v1';
  const data = [
    {
      id: 'v/a',
      context_length: 1000,
      pricing: { prompt: '0.0000003', completion: '0.0000012' },
      supported_parameters: ['tools'],
    },
    { id: 'v/auto', pricing: { prompt: '-1', completion: '-1' }, supported_parameters: [] },
    { id: 'evil\x1b[2J' },
    null,
  ];
  server.use(
    open(`${base}/models`, { data }),
    guarded(`${base}/key`, 'authorization', () => ({ data: {} })),
  );
  expect(await list(base)).toEqual({
    outcome: 'listed',
    provesKey: true,
    models: [
      { id: 'v/a', contextWindow: 1000, price: { input: 0.3, output: 1.2 }, callsTools: true },
      { id: 'v/auto', callsTools: false },
    ],
  });
  expect((await list(base, 'bad')).outcome).toBe('refused');
});

test("Google's pages are followed, and its 400 is a refused key", async () => {
  const base = 'https://generativelanguage.googleapis.com/v1beta';
  const model = (name, method) => ({
    name: `models/${name}`,
    inputTokenLimit: 9,
    supportedGenerationMethods: [method],
  });
  const page = (query) =>
    query.get('pageToken') === 'a+b'
      ? { models: [model('two', 'generateContent')] }
      : { models: [model('one', 'generateContent'), model('vectors', 'embedContent')], nextPageToken: 'a+b' };
  server.use(guarded(`${base}/models`, 'x-goog-api-key', page, 400));
  expect(await list(base)).toMatchObject({ models: [{ id: 'one', contextWindow: 9 }, { id: 'two' }] });
  expect((await list(base, 'bad')).outcome).toBe('refused');
});

test("Anthropic's pages are followed", async () => {
  const page = (query) =>
    query.has('after_id') ? { data: [{ id: 'b' }] } : { data: [{ id: 'a' }], has_more: true, last_id: 'a' };
  server.use(guarded('https://api.anthropic.com/v1/models', 'x-api-key', page));
  expect(await list('https://api.anthropic.com/v1')).toMatchObject({ models: [{ id: 'a' }, { id: 'b' }] });
});

test.each([
  [() => HttpResponse.html('<p>Hello'), /not a list of models/],
  [() => HttpResponse.redirect('https://elsewhere.example/', 302), /HTTP 302/],
  [() => new HttpResponse(null, { status: 500 }), /HTTP 500/],
])('any other answer says nothing of the key (%#)', async (answer, reason) => {
  server.use(http.get(`${ACME}/models`, answer));
  expect(await list(ACME)).toEqual({ outcome: 'unavailable', reason: expect.stringMatching(reason) });
});

test('SONATA_OFFLINE rules out a preset, but not a URL that the user wrote', async () => {
  process.env.SONATA_OFFLINE = '1';
  server.use(open(`${ACME}/models`, [{ id: 'a' }]));
  expect([await list(ACME, 'good', true), await list(ACME)]).toMatchObject([
    { outcome: 'unavailable' },
    { outcome: 'listed' },
  ]);
});

test("a list is asked for with the gateway's query and headers, and Azure's with its own key header", async () => {
  const baseUrl = 'https://acme.openai.azure.com/openai/v1';
  const seen = [];
  server.use(
    http.all('*', ({ request: { url, headers } }) => {
      seen.push([url, headers.get('x-team'), headers.get('api-key')]);
      return HttpResponse.json({ data: [{ id: 'm' }] });
    }),
  );
  const extras = { query: 'api-version=preview', headers: { 'x-team': 'payments' } };
  await createModelLists({ http: new NodeHttp('0') }).list({ baseUrl, key: 'good', extras, isPreset: false });
  expect(seen[0]).toEqual([`${baseUrl}/models?api-version=preview`, 'payments', 'good']);
});
