import { expect, test } from '@jest/globals';
import { ratesAt } from '../../../src/domain/money/pricing.js';
import { termsFor } from '../../../src/domain/money/terms.js';

const PEAK = '2027-03-09T01:00Z';

function ratesOf(id, modelId, time, price?) {
  const baseUrl = 'https://host.example/v1';
  const facts = { id: modelId, name: modelId, price: { input: 1, cachedInput: 0.25, output: 3, longContext: [] } };
  const providers = new Map([[id, { id, name: id, baseUrl, models: new Map([[modelId, facts]]) }]]);
  const gateway = { name: 'any', baseUrl, auth: 'api-key', pricingProviders: [] };
  return ratesAt(termsFor({ gateway, modelId, price }, { fetchedAt: 0, providers }).priceList, Date.parse(time), 0);
}

test.each([
  ['deepseek', 'deepseek-x', PEAK, 2],
  ['deepseek', 'deepseek-x', '2027-03-09T04:00Z', 1],
  ['deepseek', 'deepseek-x', '2027-03-12T09:59Z', 2],
  ['deepseek', 'deepseek-x', '2027-03-13T09:59Z', 1],
  ['deepseek', 'deepseek-x', '2027-10-01T02:00Z', 1],
  ['opencode-go', 'deepseek-x', PEAK, 2],
  ['opencode-go', 'other', PEAK, 1],
  ['mistral', 'deepseek-x', PEAK, 1],
])("at %s, %s costs at %s the catalog's rates times %d", (provider, model, time, factor) => {
  const rates = { input: factor, cachedInput: factor / 4, cacheWrite: factor, output: 3 * factor };
  expect(ratesOf(provider, model, time)).toEqual(rates);
});

test('a price that the user wrote has no peak', () => {
  expect(ratesOf('deepseek', 'deepseek-x', PEAK, { input: 5, output: 7, windows: [] }).output).toBe(7);
});
