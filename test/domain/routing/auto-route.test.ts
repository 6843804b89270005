import { describe, expect, test } from '@jest/globals';
import { chooseDecisionModel, generatedAgents } from '@sonata/domain';
import { fails } from '@sonata/domain/testing';
import fc from 'fast-check';
import { reportUsage } from '../../../src/app/reports/report-usage.js';
import { configOf, fakeRouter } from './fake-router.js';

const AUTO = { model: 'sonata-code-auto' };
const LOCAL = 'http://localhost:8000';
const MODELS = { simple: {}, normal: {}, complex: {} };
const THREE_TIERS = { code: { simple: ['simple'], normal: ['normal'], complex: ['complex'] } };
const settings = (base_url, extra = {}) => ({
  auto_route: { classifier: 'jev', base_url, ...extra },
  tiers: THREE_TIERS,
});
const autoRouter = (url = LOCAL, extra = {}) => fakeRouter(MODELS, settings(url, extra));
const lastDecision = async (store) => (await store.decisions({})).right.at(-1);

describe('a decision', () => {
  test('is made once for a conversation: on later turns, for requests that arrive together, and after a restart', async () => {
    const { ask, classifier, store, restart } = autoRouter();
    classifier.replies = [
      { choice: 'simple', confidence: 0.5 },
      { choice: 'complex', confidence: 0.9 },
    ];
    const together = await Promise.all([1, 2, 3].map(() => ask(AUTO, { agent: 'a' })));
    restart();
    const later = await ask({ ...AUTO, messages: [{ role: 'user', content: 'A summary.' }] }, { agent: 'a' });
    expect([...together, later, await ask(AUTO, { agent: 'b' })].map(({ text }) => text)).toEqual([
      ...Array(4).fill('simple'),
      'complex',
    ]);
    expect(classifier.asked).toHaveLength(2);
    expect(store.attempts[0]).toMatchObject({ route: 'auto', tier: 'simple', alias: 'sonata-code-auto' });
  });

  test('belongs to the task of a client that sends no ids, which the ledger does not hold', async () => {
    const { ask, classifier, store } = autoRouter();
    for (const content of ['secret one', 'secret one', 'secret two'])
      await ask({ ...AUTO, messages: [{ role: 'user', content }] }, { session: undefined });
    expect(classifier.asked).toHaveLength(2);
    expect(JSON.stringify(await store.decisions({}))).not.toContain('secret');
  });

  test("sees only the task and the role's own tiers", async () => {
    const { ask, classifier } = fakeRouter(undefined, { auto_route: settings(LOCAL).auto_route });
    const text = [
      '<system-reminder>CLAUDE.md</system-reminder>',
      `Do <system-reminder>x</system-reminder>it.${'!'.repeat(9000)}`,
    ];
    await ask({
      ...AUTO,
      system: 'Private.',
      messages: [{ role: 'user', content: text.map((text) => ({ type: 'text', text })) }],
    });
    expect(classifier.asked).toEqual([
      { baseUrl: LOCAL, role: 'code', task: 'Do it.'.padEnd(8000, '!'), tiers: ['simple', 'complex'] },
    ]);
  });

  test('sees nothing of a CLAUDE.md that speaks of the reminder tags', async () => {
    const [open, close] = ['<system-reminder>', '</system-reminder>'];
    const reminder = (notes) => `${open}\n${notes}\n${close}\n`;
    const blocks = [reminder(`${open}a${close} Private. ${open}b${close} Private.`), 'Do it.'];
    const contents = [blocks.map((text) => ({ type: 'text', text })), `${reminder(`${close} Private.`)}Do it.`];
    const { ask, classifier } = autoRouter();
    for (const [agent, content] of contents.entries())
      await ask({ ...AUTO, messages: [{ role: 'user', content }] }, { agent });
    expect(classifier.asked.map(({ task }) => task)).toEqual(['Do it.', 'Do it.']);
  });

  test("leads into its tier's usual fallback", async () => {
    const { ask, gateways } = fakeRouter(undefined, { auto_route: settings(LOCAL).auto_route });
    gateways.script('first', fails('cut'));
    expect((await ask(AUTO)).text).toBe('second');
  });
});

describe('falling back to normal', () => {
  test.each([
    ['low-confidence', [{ choice: 'simple', confidence: 0.69 }], 1],
    ['invalid-answer', [{ choice: 'easy', confidence: 1 }], 1],
    ['invalid-answer', [{ choice: 'simple', confidence: 7 }], 1],
    ['invalid-answer', [{}], 1],
    ['refused', [{ kind: 'refused', status: 401 }], 1],
    ['refused', [{ kind: 'refused', status: 503 }], 2],
    ['unreachable', [{ kind: 'unreachable' }], 2],
    ['timeout', [{ kind: 'timeout' }], 2],
  ])('on %s: %j', async (fallback, replies, tries) => {
    const { ask, classifier, clock, store } = autoRouter(LOCAL, { min_confidence: 0.7 });
    classifier.replies = replies;
    const reply = ask(AUTO);
    await clock.advance(3000);
    expect([(await reply).text, (await lastDecision(store)).fallback, classifier.asked.length]).toEqual([
      'normal',
      fallback,
      tries,
    ]);
  });

  test('on an empty task, with nothing asked', async () => {
    const { ask, classifier } = autoRouter();
    const messages = [{ role: 'user', content: '<system-reminder>Only this.</system-reminder>\n' }];
    expect([(await ask({ ...AUTO, messages })).text, classifier.asked]).toEqual(['normal', []]);
  });
});

describe('the key follows the host', () => {
  const KEYS = new Map(['typesafe', 'openrouter', 'auto-route'].map((name) => [name, [`${name}-key`]]));

  test.each([
    ['https://api.typesafe.ai', 'typesafe-key', 'jev-latest'],
    ['https://openrouter.ai/api', 'openrouter-key', '~typesafe/jev-latest'],
    ['https://jev.example', 'auto-route-key', undefined],
    ['http://api.typesafe.ai', 'auto-route-key', undefined],
  ])('%s gets %s', async (url, key, model) => {
    const { ask, classifier, credentials } = autoRouter(url);
    credentials.stored = KEYS;
    await ask(AUTO);
    expect(classifier.asked).toMatchObject([{ key, model }]);
  });

  test.each(['https://api.typesafe.ai', 'https://openrouter.ai/api'])(
    'without its key, %s is not asked',
    async (url) => {
      const { ask, classifier, credentials, store } = autoRouter(url);
      credentials.stored = new Map([['auto-route', ['other']]]);
      expect([(await ask(AUTO)).text, classifier.asked, (await lastDecision(store)).fallback]).toEqual([
        'normal',
        [],
        'no-key',
      ]);
    },
  );

  test('OpenRouter gets the key of the gateway that is there, and not that of one which has only its name', async () => {
    const models = { ...MODELS, openrouter: {}, or: { gatewayKeys: { base_url: 'https://openrouter.ai/api/v1' } } };
    const { ask, classifier, credentials } = fakeRouter(models, settings('https://openrouter.ai/api'));
    credentials.stored = KEYS;
    await ask(AUTO, { agent: 'a' });
    credentials.stored = new Map([...KEYS, ['or', ['or-key']]]);
    await ask(AUTO, { agent: 'b' });
    expect(classifier.asked.map(({ key }) => key)).toEqual(['or-key']);
  });

  test.each([
    [LOCAL, new Map(), true],
    [LOCAL, KEYS, false],
    ['https://jev.example', new Map(), false],
  ])("a project's %s needs trust unless it is keyless loopback: %#", async (url, keys, isAsked) => {
    const { ask, classifier, credentials, configFiles } = fakeRouter(MODELS);
    configFiles.setProject('/work', configOf(MODELS, settings(url)));
    credentials.stored = keys;
    await ask(AUTO, { directory: '/work', agent: 'a' });
    expect(classifier.asked).toHaveLength(Number(isAsked));
    credentials.grants = { origins: new Map([['auto-route', [url]]]), projects: [] };
    expect((await ask(AUTO, { directory: '/work', agent: 'b' })).text).toBe('simple');
  });
});

describe('the decision model', () => {
  const systems = [
    { key: 'jev-1.13', capability: 80 },
    { key: 'other', repo: 'https://hub.example/Lab/Open-2.0', capability: 80 },
    { key: 'weak', capability: 10 },
  ];
  const chosen = (served) => chooseDecisionModel(LOCAL, served, systems).id;

  test('is the most capable, on a tie the cheaper, and never an unscored one, in any order', () => {
    const served = [
      { id: 'unscored', price: 0 },
      { id: 'weak', price: 0 },
      { id: '~TypeSafe/jev-1.13.0', price: 2 },
      { id: 'lab/open-2:free', price: 1 },
    ];
    fc.assert(
      fc.property(fc.shuffledSubarray(served, { minLength: 4 }), (shuffled) =>
        expect(chosen(shuffled)).toBe('lab/open-2:free'),
      ),
    );
    expect([3, 2, 1].map((length) => chosen(served.slice(0, length)))).toEqual([
      '~TypeSafe/jev-1.13.0',
      'weak',
      undefined,
    ]);
  });

  test('is listed once for agents that start together', async () => {
    const { ask, classifier } = autoRouter();
    Object.assign(classifier, { cached: { systems }, served: [{ id: 'weak' }] });
    await Promise.all([...'abc'].map((agent) => ask(AUTO, { agent })));
    expect([classifier.listings, classifier.asked.map(({ model }) => model)]).toEqual([1, Array(3).fill('weak')]);
  });

  test('is listed once an hour, and not at all when it is pinned', async () => {
    for (const [pin, listings] of [
      [{}, 2],
      [{ model: 'pinned' }, 0],
    ]) {
      const { ask, classifier, clock } = autoRouter(LOCAL, pin);
      Object.assign(classifier, { cached: { systems }, served: [{ id: 'weak' }] });
      for (const agent of ['a', 'b', 'c']) await ask(AUTO, { agent }).then(() => clock.advance(1_800_000));
      expect([classifier.listings, classifier.asked[2].model]).toEqual([listings, pin.model ?? 'weak']);
    }
  });
});

test.each([
  [LOCAL, undefined, { costUsd: 0, unpricedTokens: 0 }],
  ['https://jev.example', undefined, { costUsd: 0, unpricedTokens: 51 }],
  ['https://jev.example', 9, { costUsd: 9, unpricedTokens: 0 }],
])(
  "the classifier's cost at %s (reported: %s) stays out of the total and the cap",
  async (url, reportedUsd, expected) => {
    const { ask, classifier, ports } = fakeRouter(MODELS, { ...settings(url), budget: { daily_usd: 1 } });
    classifier.replies = [{ choice: 'simple', confidence: 1, reportedUsd }];
    expect([(await ask(AUTO)).kind, (await ask()).kind]).toEqual(['answered', 'answered']);
    const usage = (await reportUsage(ports, { since: '1d', by: 'route' })).right;
    expect(usage).toMatchObject({
      total: { pricedUsd: 0 },
      rows: [{ key: 'auto' }, { key: 'manual' }],
      classifier: { decisions: 1, ...expected },
    });
  },
);

test('a role gets an auto agent when its tiers differ, with [1m] only if every tier has it', async () => {
  const big = { context_window: 1_000_000 };
  const tiers = {
    code: { simple: ['small'], complex: ['big'] },
    plan: { simple: ['big'], complex: ['big'] },
    review: { simple: ['big@low'], complex: ['big'] },
  };
  const { configFiles } = fakeRouter({ big, small: {} }, { ...settings(LOCAL), tiers });
  const aliases = generatedAgents((await configFiles.machine()).right.config).map(({ alias }) => alias);
  expect(aliases.filter((alias) => alias.includes('auto'))).toEqual(['sonata-code-auto', 'sonata-review-auto[1m]']);
  expect((await fakeRouter().ask(AUTO)).refusal.message).toContain('has no [auto_route]');
});
