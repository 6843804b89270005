import { describe, expect, test } from '@jest/globals';
import { CTRL_C, ESCAPE } from '../../fakes/prompts.js';
import { ACME, CONFIG, WITH_ACME, workshop } from './workshop.js';

const [OPENROUTER, DEEPSEEK] = ['https://openrouter.ai/api/v1', 'https://api.deepseek.com/v1'];
const MODELS = [
  { id: 'flash', price: { input: 0.3, output: 1.2 } },
  { id: 'pro', price: { input: 2, output: 8 } },
];
const ASKED = { yes: false };

function withKeys(env = { OPENROUTER_API_KEY: 'good' }) {
  const shop = workshop({}, env);
  shop.modelLists.serve(OPENROUTER, MODELS, 'good');
  shop.modelLists.serve(DEEPSEEK, [{ id: 'deep' }], 'good');
  shop.modelLists.serve(ACME, MODELS, 'good');
  return shop;
}

const questions = ({ prompts }) => prompts.asked.map(({ question }) => question);
const lastSheet = ({ prompts }) => prompts.asked.findLast(({ sheet }) => sheet).sheet;
const rowOf = (shop, part) => lastSheet(shop).rows.find(({ value }) => value === part);
const gateways = (shop) => Object.keys(shop.config().native.gateways);
const keys = async (shop) => Object.fromEntries((await shop.credentials.keys()).right);

describe('a key in the environment', () => {
  test('gives one screen, and enter writes what --yes would', async () => {
    const shop = withKeys();
    await shop.init(ASKED);
    expect(questions(shop)).toEqual(['Set up sonata like this?']);
    expect(rowOf(shop, 'tiers').table[0]).toEqual(['simple', 'flash', '$0.30 in, $1.20 out', 'then 1 more']);
    expect(rowOf(shop, 'providers').text).toContain('$OPENROUTER_API_KEY');
    expect(rowOf(shop, 'routing').text).toContain('Remote Control');
    const unasked = withKeys();
    await unasked.init();
    expect(unasked.box.read(CONFIG)).toBe(shop.box.read(CONFIG));
  });

  test.each([
    { ANTHROPIC_API_KEY: 'k' },
    { GITHUB_TOKEN: 'k', GOOGLE_API_KEY: 'k' },
    { OPENAI_API_KEY: 'k', OPENAI_BASE_URL: ACME },
  ])('picks no provider by %j', async (env) => {
    const shop = withKeys(env);
    expect((await shop.init()).message).toContain('Name a provider');
    shop.prompts.answer('Which provider', CTRL_C);
    await shop.init(ASKED);
    expect([shop.prompts.asked[0].choices[0].value === 'anthropic', shop.modelLists.requests]).toEqual([false, []]);
  });

  test('of several, the first is taken and the others are named, and can be added', async () => {
    const shop = withKeys({ DEEPSEEK_API_KEY: 'good', OPENROUTER_API_KEY: 'good' });
    shop.opens('providers').answer('Which provider', 'deepseek');
    await shop.init(ASKED);
    expect(shop.prompts.asked[0].sheet.rows.at(-1).text).toContain('also has a key for deepseek');
    expect(Object.keys(shop.config().models)).toEqual(['flash', 'pro', 'deep']);
  });

  test('that is refused is asked for again, and Esc leads to another provider', async () => {
    const shop = withKeys({ OPENROUTER_API_KEY: 'old' });
    shop.prompts.answer('was refused', ESCAPE).answer('Which provider', 'deepseek').answer('key for deepseek', 'good');
    await shop.init(ASKED);
    expect([gateways(shop), await keys(shop)]).toEqual([['deepseek'], { deepseek: ['good'] }]);
  });
});

describe('with no key', () => {
  const custom = ({ prompts }) =>
    prompts
      .answer('Which provider', 'custom')
      .answer('Base URL', `${ACME}/chat/completions`)
      .answer('short name', 'openai', 'acme');

  test('a wrong key is asked for again, and the right one only once however much is changed', async () => {
    const shop = withKeys({});
    custom(shop).answer('API key', 'wrong', 'good');
    shop.opens('caps', 'scope', 'roles').answer('a day', '$2.50').answer('Roles', [], ['plan']);
    const { firstPrompt } = await shop.init(ASKED);
    expect([shop.config().budget, Object.keys(shop.config().tiers)]).toEqual([
      { daily_usd: 2.5, task_usd: 10 },
      ['plan'],
    ]);
    expect([await keys(shop), shop.modelLists.requests.map(({ key }) => key)]).toEqual([
      { acme: ['good'] },
      ['wrong', 'good'],
    ]);
    expect((await shop.credentials.trust()).right.origins.get('acme')).toEqual(['https://gateway.acme.example']);
    expect(shop.box.exists(`project/.claude/agents/${/the (\S+) agent/.exec(firstPrompt)[1]}.md`)).toBe(true);
  });

  test('Esc goes back one question at a time, which starts from its last answer', async () => {
    const shop = withKeys({});
    custom(shop).answer('API key', 'wrong', ESCAPE, 'good').answer('short name', ESCAPE).answer('Base URL', ESCAPE);
    shop.prompts.answer('Which provider', ESCAPE, 'deepseek');
    await shop.init(ASKED);
    const wayBack = shop.prompts.asked.slice(6, 9).map(({ initial }) => initial);
    expect([wayBack, gateways(shop)]).toEqual([['acme', `${ACME}/chat/completions`, 'custom'], ['deepseek']]);
  });

  test('Esc on the screen returns to the provider, and one key is not given to the next', async () => {
    const shop = withKeys({});
    shop.opens('back').answer('Which provider', 'openrouter', 'deepseek').answer('API key', 'good', 'good');
    await shop.init(ASKED);
    expect([shop.prompts.script, await keys(shop)]).toEqual([[], { deepseek: ['good'] }]);
  });

  test.each(['Which provider', 'API key', 'like this?', 'Models from'])(
    'Ctrl-C at "%s" leaves nothing',
    async (question) => {
      const shop = withKeys({});
      const before = shop.snapshot();
      shop.prompts.answer(question, CTRL_C).answer('API key', 'good');
      shop.opens('models');
      expect([(await shop.init(ASKED)).kind, shop.snapshot()]).toEqual(['interrupted', before]);
    },
  );

  test('400 models of which nothing is known are offered, and none is no answer', async () => {
    const shop = workshop();
    shop.modelLists.serve(
      ACME,
      Array.from({ length: 400 }, (_, index) => ({ id: `m${index}` })),
    );
    shop.opens('models').answer('Models from', [], ['acme/m7'], ['acme/m7', 'acme/m8']);
    await shop.init({ ...ASKED, ...WITH_ACME });
    expect([questions(shop)[2], Object.keys(shop.config().models)]).toEqual([
      expect.stringContaining('at least one'),
      ['m7', 'm8'],
    ]);
  });

  test('with no list, ids are typed', async () => {
    const shop = workshop({}, { MISTRAL_API_KEY: 'k' });
    shop.prompts.answer('Model ids', '', 'a, b');
    await shop.init(ASKED);
    expect(Object.keys(shop.config().models)).toEqual(['a', 'b']);
  });
});

describe('a change on the screen', () => {
  test('outlasts the later ones, and no list is fetched twice', async () => {
    const shop = withKeys();
    shop.opens('tiers', 'caps', 'models', 'routing', 'files');
    shop.prompts.answer('simple tier', ['pro', 'flash']).answer('a day', 'none').answer('Route Claude', 'skip');
    shop.prompts.answer('Models from', ({ initial }) => [...initial, 'openrouter/']).answer('Model ids', 'zebra-9');
    shop.prompts.answer('Which of these', []);
    await shop.init(ASKED);
    const { tiers, budget } = shop.config();
    expect([tiers.review.simple, budget]).toEqual([['pro', 'flash', 'zebra-9'], { task_usd: 10 }]);
    expect([shop.box.exists('project/CLAUDE.md'), shop.box.exists('project/.claude/settings.local.json')]).toEqual([
      false,
      false,
    ]);
    expect([shop.modelLists.requests.length, shop.catalog.updates]).toEqual([1, 1]);
  });

  test('is not made when the user goes back from it, or when it cannot be', async () => {
    const shop = withKeys();
    shop.opens('caps', 'harnesses').answer('a day', '1', ESCAPE).answer('one task', ESCAPE);
    await shop.init(ASKED);
    expect([shop.config().budget.daily_usd, lastSheet(shop).notice]).toEqual([
      25,
      expect.stringContaining('is installed'),
    ]);
  });

  test('may take away a model that a flag ranked, or one that is saved', async () => {
    const shop = withKeys();
    shop.opens('models').answer('Models from', ['openrouter/flash']);
    await shop.init({ ...ASKED, models: ['flash', 'pro'], rankings: { simple: ['pro'] } });
    expect(shop.config().tiers.code.simple).toEqual(['flash']);
    shop.opens('models').answer('Models from', ['openrouter/pro']);
    await shop.init(ASKED);
    expect([Object.keys(shop.config().models), shop.config().tiers.code.simple]).toEqual([['pro'], ['pro']]);
  });

  test('may move everything to the machine, or replace the key', async () => {
    const shop = withKeys();
    shop.modelLists.serve(OPENROUTER, MODELS);
    shop
      .opens('scope', 'providers', 'providers')
      .answer('Where should', 'machine')
      .answer('API key', 'second', 'third');
    shop.prompts.answer('Providers', 'Type a key for openrouter', 'Type a key for openrouter');
    await shop.init(ASKED);
    expect([shop.box.exists(CONFIG), shop.config(shop.box.machineConfig).models.pro.id]).toEqual([false, 'pro']);
    expect(await keys(shop)).toEqual({ openrouter: ['third'] });
  });
});
