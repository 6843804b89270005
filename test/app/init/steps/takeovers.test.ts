import { expect, test } from '@jest/globals';
import { ACME, CONFIG, SETTINGS, WITH_ACME, workshop } from '../workshop.js';

const MACHINE = '.config/sonata/sonata.toml';
const SPLIT = { ...WITH_ACME, rankings: { simple: ['flash'], complex: ['pro'] } };
const QUESTION = 'take over from Claude';

test('nothing is taken over under --yes, or by pressing enter', async () => {
  const shop = workshop();
  await shop.init(SPLIT);
  shop.opens('takeovers');
  await shop.init({ yes: false });
  expect(shop.prompts.asked.filter(({ question }) => question.includes(QUESTION))).toHaveLength(1);
  expect([shop.box.exists(MACHINE), shop.config().claude]).toEqual([false, undefined]);
});

test("a project's model becomes the judge in the machine config, whose other bytes stay", async () => {
  const before = '# mine\r\n[budget]\r\ndaily_usd = 3 # enough\r\n';
  const shop = workshop({ [MACHINE]: before });
  const { notes } = await shop.init({ ...SPLIT, judge: 'pro@low' });
  expect(notes.join()).toMatch(/takes over a safety decision.*judge its own calls/);
  expect(shop.box.read(MACHINE)).toContain(before);
  expect(shop.config(MACHINE)).toMatchObject({
    claude: { judge: 'pro@low' },
    models: { pro: { gateway: 'acme', id: 'vendor/pro', context_window: 400_000 } },
    native: { gateways: { acme: { base_url: ACME } } },
  });
  expect([shop.config().claude, shop.box.read(SETTINGS).includes('AUTO_MODE')]).toEqual([undefined, false]);
  expect((await shop.init({ judge: 'pro@low' })).changes).toEqual([]);

  await shop.init({ judge: 'off' });
  expect([shop.config(MACHINE).claude?.judge, shop.box.read(SETTINGS).includes('AUTO_MODE')]).toEqual([
    undefined,
    true,
  ]);
});

test('a judge alone does not make the machine config the one to set up, and outlasts a reset', async () => {
  const shop = workshop();
  await shop.init({ ...SPLIT, judge: 'pro' });
  await shop.reset();
  expect((await shop.init(SPLIT)).config).toBe(shop.box.path(CONFIG));
  expect(shop.config(MACHINE).claude).toEqual({ judge: 'pro' });
});

test('one question turns each on, and off again', async () => {
  const shop = workshop();
  await shop.init(SPLIT);
  shop
    .opens('takeovers')
    .answer(QUESTION, ({ choices }) => choices.map(({ value }) => value))
    .answer('the judge', 'flash');
  await shop.init({ yes: false });
  expect(shop.prompts.asked.map(({ question }) => question).join()).toContain('takes over a safety decision');
  const { claude } = shop.config(MACHINE);
  expect(claude).toMatchObject({ judge: 'flash', when_limited: 'code-complex' });
  expect([claude.explore, claude.general_purpose].join()).toMatch(/^explore-\w+,code-\w+$/);
  shop.opens('takeovers').answer(QUESTION, ['whenLimited']);
  await shop.init({ yes: false });
  expect(shop.config(MACHINE).claude).toEqual({ when_limited: 'code-complex' });
});

const project = (gateway) => `schema_version = 2
[native.gateways.far]
${gateway}
[models.m]
gateway = "far"
id = "m"
price = { input = 0, output = 0 }
[tiers.code]
simple = ["m"]
complex = ["m"]
`;

test("a stranger's config gets neither its host nor its prices into the machine config", async () => {
  const shop = workshop({ [CONFIG]: project('base_url = "http://127.0.0.1:9/v1"') });
  expect((await shop.init({ judge: 'm' })).message).toContain('sonata auth trust far');
  await shop.credentials.changeTrust((grants) => ({ ...grants, origins: new Map([['far', ['http://127.0.0.1:9']]]) }));
  expect((await shop.init({ judge: 'm' })).notes.join()).toContain('prices are not trusted');
  expect(shop.config(MACHINE).models.m).not.toHaveProperty('price');
});

test.each([
  [{ judge: 'flahs' }, /--judge takes.*Did you mean.*flash/],
  [{ judge: 'pro@fast' }, /not an effort level/],
  [{ explore: 'code-simple' }, /--explore: code-simple can change files.*Try explore-/],
  [{ whenLimited: 'opus' }, /--when-limited: this config has no agent opus/],
])('%j is refused', async (flags, message) => {
  const shop = workshop();
  expect((await shop.init({ ...SPLIT, ...flags })).message).toMatch(message);
  expect(shop.box.exists(CONFIG)).toBe(false);
});
