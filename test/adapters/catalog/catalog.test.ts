import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { createCatalog } from '../../../src/adapters/catalog/catalog.js';
import { NodeHttp } from '../../../src/adapters/http/node-http.js';
import { sandbox } from '../../support/use-sandbox.js';

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterEach(() => void delete process.env.SONATA_OFFLINE);
afterAll(() => server.close());

const DATA = {
  acme: {
    name: 'Acme',
    api: 'https://api.acme.example/v1/',
    models: {
      big: {
        name: 'Big',
        reasoning: true,
        modalities: { input: ['text', 'image'] },
        limit: { context: 400_000, input: 272_000, output: 0 },
        reasoning_options: [{ type: 'toggle' }, { type: 'effort', values: [null, 'default', 'low', 'high'] }],
        provider: { npm: '@ai-sdk/openai' },
        cost: {
          input: 1,
          output: 4,
          cache_read: 0.1,
          context_over_200k: { input: 2 },
          tiers: [{ input: 2, output: 6, tier: { type: 'context', size: 272_000 } }],
        },
      },
      odd: { cost: { input: -1 } },
    },
  },
  broken: 7,
};

const serves = (reply) => server.use(http.get('https://models.dev/api.json', reply));
const catalogIn = (box) => createCatalog(box, { http: new NodeHttp('0'), clock: new FakeClock() });

test('an update reports progress and is cached, and an odd entry costs only itself', async () => {
  const box = sandbox();
  const progress = [];
  serves(() => HttpResponse.json(DATA));
  expect(await catalogIn(box).models()).toBeUndefined();
  await catalogIn(box).updateModels(({ receivedBytes }) => progress.push(receivedBytes));
  expect(progress.at(-1)).toBe(JSON.stringify(DATA).length);

  const { providers } = await catalogIn(box).models();
  expect([...providers.values()]).toMatchObject([{ id: 'acme', baseUrl: 'https://api.acme.example/v1' }]);
  expect([...providers.get('acme').models.values()]).toEqual([
    {
      ...{ id: 'big', name: 'Big', contextWindow: 272_000, seesImages: true, readsPdfs: false, reasons: true },
      ...{ levels: ['low', 'high'], dialect: 'responses' },
      price: { input: 1, cachedInput: 0.1, output: 4, longContext: [{ above: 272_000, input: 2, output: 6 }] },
    },
  ]);
});

test.each([
  ['an error status', () => new HttpResponse('', { status: 503 }), /HTTP 503/],
  ['a network error', () => HttpResponse.error(), /Check the network/],
  ['a web page', () => HttpResponse.html('<html>Sign in</html>'), /not its catalog/],
  ['an empty catalog', () => HttpResponse.json({}), /not its catalog/],
])('%s keeps the old cache', async (_, reply, message) => {
  const catalog = catalogIn(sandbox());
  serves(() => HttpResponse.json(DATA));
  await catalog.updateModels();
  const before = await catalog.models();
  serves(reply);
  expect((await catalog.updateModels()).left.message).toMatch(message);
  expect(await catalog.models()).toBe(before);
});

test('offline, nothing is fetched', async () => {
  process.env.SONATA_OFFLINE = '1';
  serves(() => HttpResponse.json(DATA));
  expect((await catalogIn(sandbox()).updateModels()).left.message).toMatch(/SONATA_OFFLINE/);
});
