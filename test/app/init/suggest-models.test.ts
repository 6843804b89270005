import { expect, test } from '@jest/globals';
import { readModelsDev } from '../../../src/adapters/catalog/models-dev.js';
import { listFormatOf } from '../../../src/adapters/model-lists/list-formats.js';
import { canBeAgent, offersAt } from '../../../src/app/init/offers.js';
import { resolveModelName, suggestedOffers } from '../../../src/app/init/suggest-models.js';

const gateway = { name: 'acme', baseUrl: 'https://acme.example/v1', auth: 'api-key', pricingProviders: [] };
const model = (family, released, output, more = {}) => ({
  family,
  release_date: released,
  tool_call: true,
  cost: { input: output / 4, output },
  ...more,
});

function offersOf(models, rows?, at = gateway) {
  const [acme] = readModelsDev({ acme: { api: gateway.baseUrl, models } });
  const providers = new Map([['openai', { ...acme, models: new Map(acme.models.map((facts) => [facts.id, facts])) }]]);
  const catalog = { fetchedAt: 0, providers };
  const offers = offersAt(at, rows && listFormatOf(gateway).read({ data: rows }).models, catalog);
  const picked = suggestedOffers(offers, { config: undefined, scores: undefined, catalog });
  return { offers, offered: offers.filter(canBeAgent).map(({ id }) => id), picked: picked.map(({ id }) => id) };
}

const CURRENT = { 'owl-3': model('owl', '2026-09-01', 10), 'wren-3': model('wren', '2026-08-01', 1) };
const listing = (...rows) => [{ id: 'owl-3' }, { id: 'wren-3' }, ...rows];

test.each([
  { id: 'a', supported_features: ['json_mode'] },
  { id: 'a', output_modalities: ['speech'] },
  { id: 'a', capabilities: { completion_chat: false, function_calling: true } },
  { id: 'a', capabilities: { completion_chat: true, function_calling: false } },
  { id: 'a', supported_parameters: ['tools'], architecture: { output_modalities: ['text', 'image'] } },
  { id: 'acme-ocr-2' },
])('%j is not offered', (row) => {
  expect(offersOf(CURRENT, listing(row)).offered).toEqual(['owl-3', 'wren-3']);
});

test.each([
  ['a deprecated model', { id: 'lark' }, model('lark', '2026-09-01', 3, { status: 'deprecated' })],
  ['one that the list deprecates', { id: 'lark', deprecation: '2027-03-01' }, model('lark', '2026-09-01', 3)],
  ['one that nothing vouches for', { id: 'owl-4' }, undefined],
  ['a dated twin', { id: 'owl-3-2026-09-01' }, undefined],
  ['an alias', { id: 'bird', name: 'owl-3', aliases: ['owl-3'], supported_features: ['tools'] }, undefined],
  ['a predecessor', { id: 'owl-2' }, model('owl', '2026-05-01', 12)],
  ['a preview', { id: 'owl-4-preview' }, model('owl', '2026-11-01', 12)],
  ['an old model', { id: 'dodo' }, model('dodo', '2024-01-01', 3)],
  ['a very dear model', { id: 'roc' }, model('roc', '2026-09-01', 200)],
])('%s is offered, but not picked', (_, row, facts) => {
  const { offered, picked } = offersOf({ ...CURRENT, ...(facts && { [row.id]: facts }) }, listing(row));
  expect([offered.includes(row.id), picked]).toEqual([true, ['owl-3', 'wren-3']]);
});

test('a long list with no scores gives a cheap, a middling and a dear model', () => {
  const models = Array.from({ length: 9 }, (_, n) => [`m${n}`, model(`f${n}`, `2026-09-0${n + 1}`, n + 1)]);
  expect(offersOf(Object.fromEntries(models)).picked).toEqual(['m2', 'm5', 'm8']);
});

test.each([
  ['owl-3-2026-09-01', 10],
  ['owl-3-20260901', 10],
  ['owl-3-0901', 10],
  ['owl-3-2026-01-05', 30],
  ['owl-3-2609', undefined],
])('%s costs %s', (id, output) => {
  const models = { ...CURRENT, 'owl-3-2026-01-05': model('owl', '2026-01-05', 30) };
  expect(offersOf(models, [{ id }]).offers[0].price?.output).toBe(output);
});

test.each([true, false])('a slip is refused, unless it is given as unlisted (a complete list: %s)', (isComplete) => {
  const shelves = [{ gateway: 'acme', ids: ['v/wren-3'], offers: [{ id: 'v/wren-3' }], isComplete }];
  for (const text of ['v/wern-3', 'acme/v/wern-3']) {
    expect(resolveModelName(text, shelves)).toMatchObject({ left: expect.stringContaining('mean "v/wren-3"') });
    expect(resolveModelName(text, shelves, true)).toMatchObject({ right: { gateway: 'acme', id: 'v/wern-3' } });
  }
});

test("a subscription's models are chosen by their vendor's prices and dates, however it writes a version", () => {
  const owls = Array.from({ length: 9 }, (_, at) => [`owl-2-${at}`, model('owl', `2026-0${at + 1}-01`, 10)]);
  const rows = [...owls.map((_, at) => ({ id: `owl-2.${at}` })), { id: 'wren-3' }];
  const login = { ...gateway, baseUrl: 'https://plan.example', auth: 'codex-oauth' };
  expect(offersOf({ ...CURRENT, ...Object.fromEntries(owls) }, rows, login).picked).toEqual(['owl-2.8', 'wren-3']);
});

test('a name that only the list knows is written with the price of the model that it stands for', () => {
  const { offers } = offersOf(CURRENT, [{ id: 'owl', name: 'owl-3', aliases: ['owl-3'] }]);
  expect(offers).toMatchObject([{ price: { output: 10 }, isPriceOwn: true }]);
});
