import { describe, expect, test } from '@jest/globals';
import { fails, says } from '@sonata/domain/testing';
import { fakeRouter } from './fake-router.js';

/** A task and one turn for each size, in tokens, of text that has a word for each token and a half. */
const turns = (...sizes) =>
  sizes.flatMap((tokens, index) => [
    ...(index > 0 ? [{ role: 'assistant', content: 'Reading.' }] : []),
    { role: 'user', content: 'word '.repeat(tokens * 0.72) },
  ]);
const counts = (input, more = {}) =>
  says('first', { usage: { input, cacheRead: 0, cacheWrite: 0, output: 5, reasoning: 0 }, ...more });
const ollama = (input) => counts(input, { isFromOllama: true });
const guess = (kind, status, more = {}) => fails(kind, { status, isGuess: true, message: 'Ei käy', ...more });

/** Plays a conversation that grows by each size in turn, and gives the last reply. */
async function play({ ask, gateways }, sizes, replies, agent = 'a') {
  gateways.script('first', ...replies);
  let reply;
  for (const turn of sizes.keys()) reply = await ask({ messages: turns(...sizes.slice(0, turn + 1)) }, { agent });
  return reply;
}

describe('a refusal that gives no reason', () => {
  test.each([
    ['has outgrown a usual window', [20_000, 20_000], /^prompt is too long/],
    ['has grown a little', [20_000, 1000], /^Ei käy/],
    ['is small', [100, 1000], /^Ei käy/],
  ])('of a conversation that %s', async (_, sizes, message) => {
    const { refusal } = await play(fakeRouter({ first: {} }), sizes, [counts(sizes[0]), guess('bad-request', 400)]);
    expect(refusal.message).toMatch(message);
  });

  test('is no overflow when the model has taken more', async () => {
    const router = fakeRouter({ first: {} });
    await play(router, [60_000], [counts(60_000)], 'other');
    const { refusal } = await play(router, [20_000, 20_000], [counts(20_000), guess('bad-request', 400)]);
    expect(refusal.message).toBe('Ei käy');
  });

  test('names no window below what the model has taken', async () => {
    const numbers = guess('overflow', 400, { overflow: { tokens: 41_000, limit: 8192 } });
    const { refusal } = await play(fakeRouter({ first: {} }), [40_000, 1000], [counts(40_000), numbers]);
    expect(refusal.message).toBe('Ei käy');
  });

  test('marks a window once two conversations have met it', async () => {
    const router = fakeRouter();
    for (const agent of ['a', 'b', 'c'])
      await play(router, [20_000, 20_000], [counts(20_000), guess('bad-request', 400)], agent);
    expect(router.called().slice(-3)).toEqual(['second', 'first', 'second']);
  });

  test.each([
    ['403', guess('bad-key', 403), 'key refused', 'quota used up'],
    ['404', guess('not-found', 404), 'not found', 'gateway error'],
    ['400 that names the model', guess('bad-request', 400, { namesModel: true }), 'not found', /^Ei käy/],
  ])('a %s means another thing once the model has answered', async (_, reply, before, after) => {
    expect((await play(fakeRouter({ first: {} }), [100], [reply])).refusal.message).toMatch(before);
    expect((await play(fakeRouter({ first: {} }), [100, 100], [counts(100), reply])).refusal.message).toMatch(after);
  });

  test.each([guess('bad-key', 403), fails('no-credit', { namesModel: true })])(
    "cools none of the gateway's other models (%#)",
    async (...reply) => {
      expect((await play(fakeRouter({ first: {}, second: { gateway: 'first' } }), [100], [reply])).text).toBe('second');
    },
  );
});

describe('a window that a refusal names', () => {
  const overflow = fails('overflow', { overflow: { tokens: 40_000, limit: 32_768 } });

  test('is kept across a restart', async () => {
    const router = fakeRouter();
    await play(router, [40_000], [overflow]);
    router.restart();
    await play(router, [40_000], [overflow], 'b');
    expect(router.called()).toEqual(['first', 'second', 'second']);
  });

  test('is forgotten once a first turn shows that it was raised', async () => {
    const router = fakeRouter({ first: {} });
    await play(router, [40_000], [overflow]);
    expect((await play(router, [40_000, 5000], [counts(40_000), counts(45_000)], 'b')).text).toBe('first');
  });
});

describe('a prompt that the server cut', () => {
  test.each([
    ['at the window', [25_000], [counts(4095)]],
    ['to less than the turn added', [3000, 20_000], [counts(3000), counts(3300)]],
    ['by Ollama, to its last message', [9000], [ollama(200)]],
    ['by Ollama, of its first message', [1000, 30_000, 2500], [ollama(1000), ollama(31_000), ollama(31_200)]],
  ])('%s goes to the next model, and is booked', async (_, sizes, replies) => {
    const router = fakeRouter();
    expect((await play(router, sizes, replies)).text).toBe('second');
    expect(router.store.attempts.at(-2)).toMatchObject({ outcome: 'overflow', usage: replies.at(-1)[1].right.usage });
    expect(router.activity().cooling).toEqual([]);
  });

  test.each([
    ['nothing', [25_000], [counts(0)]],
    ['a fixed figure', [25_000, 5000], [counts(100)]],
    ['what it had not cached, on a first turn', [25_000], [counts(3000)]],
    ['what it had not cached, which happens to be a window', [25_000, 4000], [counts(25_000), counts(4096)]],
    ['with an efficient tokenizer', [20_000, 20_000], [counts(9000), counts(18_000)]],
    ['as Ollama, with an efficient tokenizer', [20_000, 9000], [ollama(13_000), ollama(18_800)]],
  ])('is not suspected of a gateway that counts %s', async (_, sizes, replies) => {
    const router = fakeRouter();
    await play(router, sizes, replies);
    expect(router.called()).not.toContain('second');
  });

  test.each([
    ['https://box.example/v1', 'second'],
    ['https://api.openai.com/v1', 'first'],
  ])('may be behind the provider line "openai": at %s, %s answers', async (base_url, text) => {
    const router = fakeRouter({ first: { gatewayKeys: { provider: 'openai', base_url } }, second: {} });
    router.credentials.stored = new Map([['first', ['sk-test']]]);
    expect((await play(router, [25_000], [counts(4095)])).text).toBe(text);
  });

  test('is not streamed to a model key, and the error says how to raise the window', async () => {
    const { ask, gateways } = fakeRouter();
    gateways.script('first', ollama(4096));
    const { refusal, text } = await ask({ model: 'first', messages: turns(25_000) }, { events: [] });
    expect([text, refusal.message]).toEqual([
      '',
      expect.stringMatching(/^prompt is too long: \d+ tokens > 4096 maximum\n.*OLLAMA_CONTEXT_LENGTH=64000/),
    ]);
  });

  test.each([
    ['its count leaves room', [30_000, 100, 100, 1000], [30_000, 30_100, 30_200, 31_200], [true, false, false, true]],
    ['it gives no count, and has taken as much', [30_000, 0, 100], [100, 100, 100], [true, true, true, false]],
  ])('near a window, holds no reply when %s', async (_, sizes, counted, held) => {
    const { ask, gateways } = fakeRouter();
    gateways.script('first', ...counted.map((tokens) => counts(tokens)));
    const send = (turn, agent) => ask({ model: 'first', messages: turns(...sizes.slice(0, turn + 1)) }, { agent });
    for (const turn of sizes.keys()) await send(turn, 'a');
    if (held.length > sizes.length) await send(1, 'b');
    expect(gateways.calls.map(({ isHeld }) => isHeld)).toEqual(held);
  });
});
