import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { WITH_ACME, workshop } from '../workshop.js';

function withOpencode(env = {}) {
  const shop = workshop({}, env);
  const models = ['acme/vendor/flash', 'other/kimi', 'other/glm'].map((id) => ({ id, provider: id.split('/')[0] }));
  shop.installed.set('opencode', { isInstalled: async () => true, discover: async () => right(models) });
  return shop;
}

test('a model that a gateway also serves gets one entry with two routes, and a second run adds nothing', async () => {
  const shop = withOpencode();
  const request = { ...WITH_ACME, models: ['vendor/flash'], harnessModels: ['opencode/acme', 'opencode/other/kimi'] };
  await shop.init(request);
  expect(shop.config().models).toEqual({
    flash: { gateway: 'acme', id: 'vendor/flash', context_window: 200_000, harness: 'opencode' },
    kimi: { harness: 'opencode', id: 'other/kimi' },
  });
  expect(shop.config().tiers.code.complex).toEqual(['flash', 'kimi']);
  expect((await shop.init(request)).changes).toEqual([]);
});

test('someone with a harness and no key is offered its models, and needs no provider', async () => {
  const shop = withOpencode();
  shop.prompts.answer('Which provider', 'harness').answer('Models from opencode', ({ choices }) => [choices[2].value]);
  await shop.init({ yes: false });
  expect([shop.config().models, shop.config().native]).toEqual([
    { glm: { harness: 'opencode', id: 'other/glm' } },
    undefined,
  ]);
});

test.each([
  ['opencod/x', /Did you mean "opencode"/],
  ['opencode/other/kimmi', /Did you mean "other\/kimi"/],
  ['pi', /pi gave no models/],
])('--harness-models %s is refused with the cause', async (name, message) => {
  expect((await withOpencode().init({ harnessModels: [name] })).message).toMatch(message);
});

test("a harness's models join those of the provider that was proposed for its key", async () => {
  const shop = withOpencode({ OPENROUTER_API_KEY: 'good' });
  shop.modelLists.serve('https://openrouter.ai/api/v1', [{ id: 'pro', price: { input: 2, output: 8 } }], 'good');
  shop.opens('harnesses').answer('Models from opencode', ['opencode/other/glm']);
  await shop.init({ yes: false });
  expect(Object.keys(shop.config().models)).toEqual(['pro', 'glm']);
});

test('a harness with no models says so, and another can be chosen', async () => {
  const shop = withOpencode();
  shop.installed.set('pi', { isInstalled: async () => true, discover: async () => right([]) });
  shop.prompts.answer('Which provider', 'harness').answer('which CLI', 'pi').answer('pi gave no models', 'opencode');
  shop.prompts.answer('Models from opencode', ['opencode/other/glm']);
  await shop.init({ yes: false });
  expect([Object.keys(shop.config().models), shop.prompts.script]).toEqual([['glm'], []]);
});
