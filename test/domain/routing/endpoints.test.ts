import { expect, test } from '@jest/globals';
import { says } from '@sonata/domain/testing';
import { fakeRouter } from './fake-router.js';

const OWN = 'https://first.example/v1';
const GO = 'https://opencode.ai/inference/go';

async function reached(base_url, facts, model = {}, provider = ['host', base_url]) {
  const { ask, gateways, catalog, credentials } = fakeRouter({
    first: { ...model, gatewayKeys: { base_url, ...model.gatewayKeys } },
  });
  credentials.stored = new Map([['first', ['sk-1']]]);
  if (facts) catalog.list(...provider, { first: facts });
  gateways.script('first', says('ok'));
  await ask();
  const { dialect, baseUrl } = gateways.calls[0].target;
  return [dialect, baseUrl];
}

test.each([
  [undefined, 'chat', `${GO}/openai/v1`],
  ['responses', 'responses', `${GO}/openai/v1`],
  ['google', 'gemini', `${GO}/google/v1beta`],
])("OpenCode Go's api = %s has its own path, with no catalog", async (api, ...endpoint) => {
  expect(await reached(`${GO}/v1`, undefined, api && { api })).toEqual(endpoint);
});

test("OpenCode Go's Anthropic-only models are served, though the catalog lists it under another path", async () => {
  const endpoint = await reached(`${GO}/v1`, { dialect: 'anthropic' }, {}, ['opencode-go', `${GO}/openai/v1`]);
  expect(endpoint).toEqual(['anthropic', `${GO}/anthropic/v1`]);
});

test("a model's own path in the catalog is used, for the protocol that it is listed with", async () => {
  const facts = { dialect: 'anthropic', baseUrl: 'https://first.example/messages-api/v1' };
  expect(await reached(OWN, facts)).toEqual(['anthropic', facts.baseUrl]);
  expect(await reached(OWN, facts, { api: 'responses' })).toEqual(['responses', OWN]);
});

test.each([
  'https://other.example/v1',
  'https://first.example.other.example/v1',
  'https://first.example@other.example/v1',
  'http://first.example/v1',
  'https://first.example/${ACCOUNT}/v1',
])('the catalog cannot send a call to %s', async (baseUrl) => {
  expect(await reached(OWN, { dialect: 'anthropic', baseUrl })).toEqual(['chat', OWN]);
});

test('a pricing provider says nothing of where a model is served', async () => {
  const model = { gatewayKeys: { pricing_provider: 'vendor' } };
  const facts = { baseUrl: 'https://first.example/elsewhere' };
  expect(await reached(OWN, facts, model, ['vendor', undefined])).toEqual(['chat', OWN]);
});
