import { describe, expect, test } from '@jest/globals';
import { fails, says } from '@sonata/domain/testing';
import { conversationOf, fakeRouter } from './fake-router.js';

describe('the window', () => {
  const small = { first: { context_window: 100_000 } };

  test('a conversation too long for the leader goes to a model that holds it', async () => {
    const { ask, called } = fakeRouter({ ...small, second: { context_window: 200_000 } });
    await ask({ messages: conversationOf(90_000) });
    expect(called()).toEqual(['second']);
  });

  test('when none holds it, the client is told to compact while its summary request still fits', async () => {
    const { ask } = fakeRouter(small);
    const { refusal } = await ask({ messages: conversationOf(90_000) }, { agent: 'a' });
    expect(refusal).toEqual({
      kind: 'bad-request',
      message: expect.stringMatching(/^prompt is too long: 900\d\d tokens > 85000 maximum$/),
    });
    expect((await ask({ messages: conversationOf(91_000) }, { agent: 'a' })).text).toBe('first');
    expect((await ask({ messages: conversationOf(91_000) }, { agent: 'a' })).kind).toBe('refused');
  });

  test.each([
    ['a first turn', conversationOf(90_000).slice(0, 1)],
    ['a summary request', conversationOf(90_000, 'Your task is to create a detailed summary of the conversation')],
  ])('%s may fill the window, and its output cap leaves it room', async (_, messages) => {
    const { ask, gateways } = fakeRouter(small);
    expect((await ask({ messages, max_tokens: 32_000 })).text).toBe('first');
    expect(gateways.calls[0].request.max_tokens).toBeLessThan(10_000);
  });

  test("the model's own count corrects the estimate", async () => {
    const { ask, gateways } = fakeRouter(small);
    gateways.script(
      'first',
      says('ok', { usage: { input: 10_000, cacheRead: 50_000, cacheWrite: 0, output: 1, reasoning: 0 } }),
    );
    await ask({ messages: conversationOf(80_000) }, { agent: 'a' });
    expect((await ask({ messages: conversationOf(100_000) }, { agent: 'a' })).text).toBe('ok');
  });

  test("a gateway's own overflow is worded so that the client compacts", async () => {
    const { ask, gateways } = fakeRouter(small);
    gateways.script('first', fails('overflow', { overflow: { tokens: 70_000, limit: 64_000 } }));
    expect((await ask()).refusal.message).toBe('prompt is too long: 70000 tokens > 64000 maximum');
  });

  test('nothing is compacted while a model that holds the conversation may come back', async () => {
    const { ask, gateways } = fakeRouter({ ...small, second: { context_window: 200_000 } });
    gateways.script('second', fails('server-error'));
    expect((await ask({ messages: conversationOf(90_000) })).refusal.kind).toBe('overloaded');
  });
});

describe('what the catalog knows', () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(2_000_000) } };
  const messages = [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: [image] }] }];

  test('a model that cannot see is passed over for one that can, and serves when none can', async () => {
    const { ask, catalog } = fakeRouter();
    catalog.list('one', 'https://first.example/v1', { first: { seesImages: false } });
    expect((await ask({ messages }, { agent: 'a' })).text).toBe('second');
    catalog.list('two', 'https://second.example/v1', { second: { seesImages: false } });
    expect((await ask({ messages }, { agent: 'b' })).text).toBe('first');
  });

  test("the output cap is lowered to the model's limit", async () => {
    const { ask, catalog, gateways } = fakeRouter();
    catalog.list('one', 'https://first.example/v1', { first: { outputLimit: 8192 } });
    await ask({ max_tokens: 32_000 });
    expect(gateways.calls[0].request.max_tokens).toBe(8192);
  });

  test('the ledger has both the pinned level and the one sent', async () => {
    const { ask, gateways, store } = fakeRouter();
    gateways.script('first', says('ok', { sentLevel: 'high' }));
    await ask({ model: 'first@max[1m]' });
    expect(gateways.calls[0].target.level).toBe('max');
    expect(store.attempts).toMatchObject([{ effort: 'max', sentLevel: 'high' }]);
  });
});

describe('web search', () => {
  const search = { tools: [{ type: 'web_search_20250305', name: 'web_search' }] };
  const results = { type: 'block', block: { type: 'web_search_tool_result', content: [] } };

  test('goes to the first candidate that has a search', async () => {
    const { ask, gateways, called } = fakeRouter();
    gateways.searchers.add('second');
    gateways.script('second', [results, ...says('Found.')]);
    expect((await ask(search)).events[0]).toEqual(results);
    expect(called()).toEqual(['second']);
  });

  test('that fails cools the search, and not the model', async () => {
    const { ask, gateways, called } = fakeRouter();
    gateways.searchers.add('first');
    gateways.script('first', fails('server-error'), says('first'));
    for (let tries = 0; tries < 2; tries++) expect((await ask(search)).kind).toBe('search-with-claude');
    expect([(await ask()).text, called()]).toEqual(['first', ['first', 'first']]);
  });

  test("goes to the session's Claude model when a model answers with its own words", async () => {
    const { ask, gateways, activity, observeClaudeTurn } = fakeRouter();
    gateways.searchers.add('first');
    observeClaudeTurn({ session: 's' }, 'claude-main', true);
    expect(await ask({ ...search, model: 'first' })).toMatchObject({
      kind: 'search-with-claude',
      request: { model: 'claude-main' },
      events: [],
    });
    expect(activity().cooling).toEqual([]);
  });
});
