import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readUsage } from '../../../src/adapters/dialects/chat/usage.js';
import { anthropic, chat, gemini, responses } from './frames.js';
import { ask, sent } from './harness.js';

const COUNTS = { prompt_tokens: 1000, completion_tokens: 50 };

async function chatCharges(usage, beside = {}, target = {}) {
  const [finish, last, done] = chat.end('stop', { ...COUNTS, ...usage });
  return (await ask([chat.text('Hi.'), finish, { ...last, ...beside }, done], target)).success;
}

describe('a reported cost', () => {
  test.each([
    ['in dollars', { cost: 0.25 }, 0.25],
    ['of nothing', { cost: 0 }, 0],
    ['in ticks', { cost_in_usd_ticks: 2_500_000_000 }, 0.25],
    ['in parts', { cost: { request_cost: 0.05, total_cost: 0.25, currency: 'usd' } }, 0.25],
    ['as an estimate', { estimated_cost: 0.25 }, 0.25],
    ['on your own key', { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, 5.25],
    ['on your own key, at the market price', { cost: 0, is_byok: true, market_cost: 5 }, 5],
    ["on the gateway's key", { cost: 5, is_byok: false, cost_details: { upstream_inference_cost: 5 } }, 5],
  ])('%s is taken', async (_, usage, usd) => {
    expect((await chatCharges(usage)).reportedUsd).toBe(usd);
  });

  test.each([
    ['in another currency', { cost: 3, currency: 'EUR' }],
    ['in parts of another currency', { cost: { total_cost: 3, currency: 'CNY' } }],
    ['that a reseller left at zero', { cost_in_usd_ticks: 0 }],
    ["that lacks the provider's part", { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 0 } }],
    ['below zero', { cost: { total_cost: -1 } }],
  ])('%s is left to the rates', async (_, usage) => {
    expect(await chatCharges(usage)).toEqual(expect.not.objectContaining({ reportedUsd: expect.anything() }));
  });

  test('beside the usage is taken only if all of it is in dollars', async () => {
    const costs = [{ usd: 0.25, diem: 0 }, { usd: 0.25, diem: 1 }, { usd: 0, diem: 1 }, 7];
    const taken = [];
    for (const cost of costs) taken.push((await chatCharges({}, { cost })).reportedUsd);
    expect(taken).toEqual([0.25, undefined, undefined, undefined]);
  });
});

describe("a chat gateway's counts", () => {
  const details = (more) => ({ prompt_tokens_details: { cached_tokens: 600, ...more } });
  const thought = (reasoning_tokens) => ({ completion_tokens_details: { reasoning_tokens } });
  const cached = { input: 100, cacheRead: 600, cacheWrite: 300, output: 50, reasoning: 0 };

  test.each([
    ["OpenAI's name for a write", details({ cache_write_tokens: 300 }), cached],
    ["LiteLLM's", details({ cache_creation_tokens: 300 }), cached],
    ["Alibaba's", details({ cache_creation_input_tokens: 300 }), cached],
    ["Anthropic's names", { cache_read_input_tokens: 600, cache_creation_input_tokens: 300 }, cached],
    ['a write outside the prompt', { ...details(), prompt_tokens: 700, cache_creation_input_tokens: 300 }, cached],
    [
      'the cache in the total alone',
      { ...details({ cache_write_tokens: 300 }), total_tokens: 1950 },
      { ...cached, input: 1000 },
    ],
    [
      'tokens written and then read',
      details({ cache_write_tokens: 600 }),
      { input: 400, cacheRead: 0, cacheWrite: 600 },
    ],
    [
      'an hour of cache',
      details({ cache_creation_tokens: 300, cache_creation_token_details: { ephemeral_1h_input_tokens: 200 } }),
      { ...cached, hourCacheWrite: 200 },
    ],
    ['reasoning in the output', { ...thought(20), total_tokens: 1050 }, { output: 50, reasoning: 20 }],
    ['reasoning in the total alone', { ...thought(20), total_tokens: 1070 }, { output: 70, reasoning: 20 }],
    ['reasoning in neither', { ...thought(80), total_tokens: 1050 }, { output: 130, reasoning: 80 }],
    ['reasoning that is overestimated', thought(60), { output: 50, reasoning: 50 }],
    ['a detail that is no count', details({ cache_write_tokens: 'many' }), { input: 400, cacheWrite: 0 }],
  ])('are read with %s', (_, usage, expected) => {
    expect(readUsage({ ...COUNTS, ...usage })).toMatchObject(expected);
  });

  test('never come out negative, or smaller than they were given', () => {
    const count = fc.nat(12);
    fc.assert(
      fc.property(count, count, count, count, count, fc.nat(40), (prompt, output, read, write, thinking, total) => {
        const usage = readUsage({
          prompt_tokens: prompt,
          completion_tokens: output,
          total_tokens: total,
          prompt_tokens_details: { cached_tokens: read, cache_write_tokens: write },
          ...thought(thinking),
        });
        expect(Math.min(...Object.values(usage))).toBeGreaterThanOrEqual(0);
        expect(usage.input + usage.cacheRead + usage.cacheWrite).toBeGreaterThanOrEqual(prompt);
        expect(usage.output).toBeGreaterThanOrEqual(Math.max(output, usage.reasoning));
      }),
    );
  });
});

test("Anthropic's hour of cache outlasts the zeros of a later count", async () => {
  const written = (tokens) => ({ cache_creation: { ephemeral_1h_input_tokens: tokens, ephemeral_5m_input_tokens: 0 } });
  const start = anthropic.start({ input_tokens: 1, cache_creation_input_tokens: 90, ...written(70) });
  const frames = [
    start,
    ...anthropic.text(0, 'Hi.'),
    ...anthropic.end('end_turn', { output_tokens: 5, ...written(0) }),
  ];
  const { success } = await ask(frames, { dialect: 'anthropic' });
  expect(success.usage).toMatchObject({ cacheWrite: 90, hourCacheWrite: 70 });
});

describe('search fees', () => {
  test("are bounded by the client's limit on searches, where the gateway takes one", async () => {
    const request = { tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 3 }] };
    const limitAt = async (target) => (await sent({ dialect: 'responses', request, ...target })).body.max_tool_calls;
    expect([await limitAt({}), await limitAt({ auth: 'codex-oauth' })]).toEqual([3, undefined]);
  });

  test('follow the count in the usage', async () => {
    const end = anthropic.end('end_turn', { output_tokens: 5, server_tool_use: { web_search_requests: 3 } });
    const { success } = await ask([anthropic.start(), ...anthropic.text(0, 'Hi.'), ...end], { dialect: 'anthropic' });
    expect(success.feesUsd).toBeCloseTo(0.03, 9);
  });

  test('are for searches and not for opened pages, also in a reply that broke off', async () => {
    const step = (type, at) => ({ type: 'web_search_call', id: `ws_${at}`, status: 'completed', action: { type } });
    const frames = responses.items([...['search', 'open_page', 'search'].map(step), responses.text('Hi.')]);
    const target = { dialect: 'responses' };
    expect((await ask([...frames, responses.end()], target)).success.feesUsd).toBe(0.02);
    expect((await ask(frames, target)).failure.feesUsd).toBe(0.02);
    const counted = responses.end({ tool_usage: { web_search: { num_requests: 1 } } });
    expect((await ask([...frames, counted], { ...target, modelId: 'grok-5' })).success.feesUsd).toBe(0.005);
  });

  test.each([
    ['gemini-3-flash', 0.028],
    ['gemini-2.5-pro', 0.035],
  ])('of %s come to $%d for two queries', async (modelId, usd) => {
    const found = gemini.parts([{ text: 'Hi.' }], { groundingMetadata: { webSearchQueries: ['one', 'two', ''] } });
    expect((await ask([found, found, gemini.end()], { dialect: 'gemini', modelId })).success.feesUsd).toBe(usd);
  });
});

test.each(['claude-sonnet-5', 'us.anthropic.claude-opus-5-v1:0', 'team-sonnet'])(
  '%s gets cache markers at any chat gateway, until it refuses them',
  async (modelId) => {
    expect((await sent({ modelId })).raw).toContain('cache_control');
    const { body } = await sent({ modelId, adjustments: { refusedFields: ['cache_control'] } });
    expect(body.messages).toEqual([{ role: 'user', content: 'Fix the test.' }]);
  },
);
