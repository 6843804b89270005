import { describe, expect, test } from '@jest/globals';
import { NO_USAGE, toUsd } from '@sonata/domain';
import { fails, says } from '@sonata/domain/testing';
import fc from 'fast-check';
import { configOf, fakeRouter } from './fake-router.js';
import { runs } from '../../support/runs.js';

// A request reserves one dollar, and its reply costs a tenth of a cent.
const DOLLAR = { price: { input: 0, output: 1000 } };
const PLAN = { ...DOLLAR, gatewayKeys: { billing: 'subscription' } };
const reply = (usage = {}) => says('ok', { usage: { ...NO_USAGE, input: 100, output: 1, ...usage } });
const user = (content) => ({ role: 'user', content });
const turn = (content) => [{ role: 'assistant', content: 'ok' }, user(content)];
const picture = (bytes) => ({
  type: 'image',
  source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(bytes) },
});

describe('waiting for room', () => {
  test('calls start in the order in which they came, as soon as there is room', async () => {
    const { ask, gateways, clock, store } = fakeRouter({ first: DOLLAR }, { budget: { daily_usd: 0.9 } });
    gateways.script('first', [70, ...reply()]);
    const began = clock.now();
    void ask({}, { agent: 'busy' }).then(() => ask({}, { agent: 'busy' }));
    for (const agent of ['b', 'c', 'd']) {
      await clock.advance(10);
      void ask({}, { agent });
    }
    await clock.advance(1000);
    expect(store.attempts.map(({ agent, startedAt }) => `${agent} ${startedAt - began}`)).toEqual([
      'busy 0',
      'b 70',
      'c 140',
      'd 210',
      'busy 280',
    ]);
  });

  test('one that is cancelled holds up nobody', async () => {
    const { ask, gateways, clock, store } = fakeRouter({ first: DOLLAR }, { budget: { daily_usd: 0.9 } });
    gateways.script('first', [70, ...reply()]);
    const client = new AbortController();
    for (const who of [{ agent: 'a' }, { agent: 'gone', signal: client.signal }, { agent: 'c' }]) {
      void ask({}, who);
      await clock.advance(10);
    }
    client.abort();
    await clock.advance(110);
    expect(store.attempts.map(({ agent }) => agent)).toEqual(['a', 'c']);
  });

  test.each([
    ['task', { task_usd: 0.9, daily_usd: 50 }, { agent: 'a' }],
    ['project', { daily_usd: 50 }, { directory: '/work' }],
  ])("a %s's full cap holds up nobody else", async (_, budget, who) => {
    const { ask, gateways, clock, configFiles, called } = fakeRouter({ first: DOLLAR }, { budget });
    configFiles.setProject('/work', configOf({ first: DOLLAR }, { budget: { daily_usd: 0.9 } }));
    gateways.script('first', [Infinity], reply());
    void ask({}, who);
    void ask({}, who);
    await clock.advance(10);
    expect((await ask({}, { agent: 'other' })).kind).toBe('answered');
    expect(called()).toHaveLength(2);
  });

  async function full(second, secondReply) {
    const world = fakeRouter({ first: DOLLAR, dear: DOLLAR, second }, { budget: { daily_usd: 0.9 } });
    world.gateways.script('first', [1000, ...reply()], reply());
    world.gateways.script('second', secondReply);
    void world.ask({}, { agent: 'a' });
    await world.clock.advance(10);
    return world;
  }

  test.each([
    ['covered', PLAN],
    ['free', { price: { input: 0, output: 0 } }],
    ['included', { ...DOLLAR, gatewayKeys: { included_usd: 10 } }],
  ])('a %s candidate serves meanwhile, and the next turn goes to the leader', async (_, second) => {
    const { ask, clock, called } = await full(second, reply());
    await ask({}, { agent: 'b' });
    await clock.advance(1000);
    await ask({}, { agent: 'b' });
    expect(called()).toEqual(['first', 'second', 'first']);
  });

  test.each([
    ['fails', PLAN, ['first', 'second', 'first']],
    ['has too little allowance', { ...DOLLAR, gatewayKeys: { included_usd: 0.1 } }, ['first', 'first']],
  ])('when the covered candidate %s, the request waits for the leader', async (_, second, expected) => {
    const { ask, clock, called } = await full(second, fails('server-error'));
    const waiting = ask({}, { agent: 'b' });
    await clock.advance(1000);
    expect([(await waiting).kind, called()]).toEqual(['answered', expected]);
  });
});

describe('what a prompt reserves', () => {
  // A dollar for 100,000 tokens.
  const INPUT = { price: { input: 10, output: 0 }, context_window: 10_000_000 };
  const LONG = [user('x'.repeat(144_000))];
  const GROWN = [...LONG, ...turn('Go on.')];

  /** The tokens that a call holds after one with `before` was counted. */
  async function heldFor(fields, { before = {}, counted = 40_000, who = {} } = {}) {
    const { ask, gateways, store } = fakeRouter({ first: INPUT, second: INPUT }, { budget: { daily_usd: 5 } });
    for (const name of ['first', 'second']) gateways.script(name, reply({ input: counted }));
    await ask({ messages: LONG, ...before });
    let held;
    const reserve = store.reserve.bind(store);
    store.reserve = (start, accounts, decide) =>
      reserve(start, accounts, (balances) => {
        const decision = decide(balances);
        held = Object.values(decision.right.held)[0];
        return decision;
      });
    await ask(fields, who);
    return toUsd(held) * 100_000;
  }

  test("an image holds what the dearest provider charges, whatever the image's size", async () => {
    for (const bytes of [100, 2_000_000])
      expect(await heldFor({ messages: [user([picture(bytes)])] })).toBeCloseTo(50_250, -3);
  });

  test('an image that is linked, or inside a document, holds as much', async () => {
    const linked = { type: 'image', source: { type: 'url', url: 'https://example.com/a.png' } };
    for (const block of [linked, { type: 'document', source: { type: 'content', content: [picture(100)] } }])
      expect(await heldFor({ messages: [user([block])] })).toBeCloseTo(50_250, -3);
  });

  test.each([
    { type: 'base64', media_type: 'application/pdf', data: 'JVBERi0x' },
    { type: 'url', url: 'https://example.com/a.pdf' },
  ])('a PDF by $type holds the whole window, until the model has counted it', async (source) => {
    const messages = [...LONG, ...turn([{ type: 'document', source }])];
    expect(await heldFor({ messages })).toBeCloseTo(INPUT.context_window, -3);
    const next = { messages: [...messages, ...turn('Go on.')] };
    expect(await heldFor(next, { before: { messages }, counted: 90_000 })).toBeCloseTo(99_000, -3);
  });

  test('a counted prompt holds its count and the bytes added, wherever the cache marker has gone', async () => {
    const marked = [user([{ type: 'text', text: LONG[0].content, cache_control: { type: 'ephemeral' } }])];
    const messages = [...LONG, ...turn('語'.repeat(2000))];
    expect(await heldFor({ messages }, { before: { messages: marked } })).toBeCloseTo(44_000 + 6000, -3);
  });

  test('when only the end is replaced, the count still covers the rest, but for its reasoning', async () => {
    const thought = { role: 'assistant', content: [{ type: 'thinking', thinking: 'y'.repeat(9000) }] };
    const before = { messages: [...LONG, thought, user('A reminder.')] };
    const held = await heldFor({ messages: [...LONG, thought, user('Go on.')] }, { before, counted: 50_000 });
    expect(held).toBeCloseTo(55_000 + 9000, -3);
  });

  const deferred = [{ name: 'Later', description: 'y'.repeat(100_000), input_schema: {}, defer_loading: true }];
  test.each([
    ['an earlier message changed', { messages: [user('y'.repeat(144_000)), ...turn('Go on.')] }, {}],
    ['the tools changed', { messages: GROWN, tools: [{ name: 'Read', input_schema: {} }] }, {}],
    ['the system prompt grew', { messages: GROWN, system: 'y'.repeat(100_000) }, {}],
    ['a deferred tool may be loaded', { messages: GROWN, tools: deferred }, { before: { tools: deferred } }],
    ['another model counted it', { messages: GROWN, model: 'second' }, { before: { model: 'first' } }],
    ['the count is too low to believe', { messages: GROWN }, { counted: 900 }],
  ])('the count is not relied on when %s', async (_, fields, options) => {
    expect(await heldFor(fields, options)).toBeGreaterThan(144_000);
  });

  const text = fc.tuple(fc.constantFrom('a', '語'), fc.integer({ min: 1, max: 9000 }));
  const steps = fc.array(
    fc.record({
      change: fc.constantFrom('grow', 'grow', 'grow', 'image', 'switch', 'compact', 'rewrite'),
      text: text.map(([letter, length]) => letter.repeat(length)),
      takes: fc.nat(300),
    }),
    { minLength: 2, maxLength: 8 },
  );

  /** One model makes a token of each byte, and the other only of those that are not ASCII. */
  function tokensOf(model, messages) {
    const inText = (words) => (model === 'second' || words[0] === '語' ? Buffer.byteLength(words) : words.length / 4);
    return Math.ceil(messages.reduce((sum, { content }) => sum + (content.map ? 48_169 : inText(content)), 0));
  }

  test('as conversations grow, show images, change model and are compacted, spend passes the cap by one call at most', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(steps, { minLength: 2, maxLength: 6 }),
        fc.integer({ min: 1, max: 30 }),
        async (agents, dimes) => {
          const cap = dimes / 10;
          const { ask, gateways, clock, store } = fakeRouter(
            { first: INPUT, second: INPUT },
            { budget: { daily_usd: cap } },
          );
          const call = gateways.call.bind(gateways);
          gateways.call = (made, emit) => {
            const { request, target } = made;
            const input = tokensOf(target.modelId, request.messages);
            gateways.script(target.modelId, [request.metadata.takes, ...reply({ input })]);
            return call(made, emit);
          };
          const held = new Map();
          const reserve = store.reserve.bind(store);
          store.reserve = (start, accounts, decide) =>
            reserve(start, accounts, (balances) => {
              const decision = decide(balances);
              if (decision.right) held.set(start.id, Math.min(...Object.values(decision.right.held)));
              return decision;
            });
          const work = agents.map(async (plan, index) => {
            let [model, messages] = ['first', [user('Begin.')]];
            for (const { change, text, takes } of plan) {
              if (change === 'switch') model = model === 'first' ? 'second' : 'first';
              if (change === 'compact') messages = [user(text)];
              else if (change === 'rewrite') messages = [user(text), ...messages.slice(1), ...turn('Go on.')];
              else messages = [...messages, ...turn(change === 'image' ? [picture(text.length)] : text)];
              await ask({ model, messages, metadata: { takes } }, { agent: `a${index}` });
            }
          });
          await clock.advance(20_000);
          await Promise.all(work);
          const costs = store.attempts.map(({ cost }) => toUsd(cost.priced));
          expect(store.attempts.filter(({ id, cost }) => cost.priced > held.get(id))).toEqual([]);
          expect(costs.reduce((sum, usd) => sum + usd, 0) - Math.max(...costs)).toBeLessThan(cap + 1e-9);
        },
      ),
      { numRuns: runs(60) },
    ));
});
