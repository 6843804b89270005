import { describe, expect, test } from '@jest/globals';
import { isWorthRetrying } from '@sonata/domain';
import { fails, says } from '@sonata/domain/testing';
import fc from 'fast-check';
import { fakeRouter } from './fake-router.js';

const FAILURES = [
  'bad-key',
  'no-credit',
  'not-found',
  'rate-limit',
  'quota',
  'unreachable',
  'server-error',
  'cut',
  'malformed',
];
const half = { type: 'text', text: 'Half an ans' };
const finished = (stopReason) => says('', { stopReason }).slice(1);

describe('whole replies', () => {
  test('whatever fails, the client gets the whole reply of the first model that works, or nothing', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.option(fc.constantFrom(...FAILURES, 'bad-request')), { minLength: 1, maxLength: 5 }),
        async (failures) => {
          const { ask, gateways, store } = fakeRouter(
            Object.fromEntries(failures.map((_, index) => [`m${index}`, {}])),
          );
          failures.forEach((failure, index) => failure && gateways.script(`m${index}`, [half, ...fails(failure)]));
          const winner = failures.indexOf(null);
          const { kind, text } = await ask();
          expect([kind, text]).toEqual(winner < 0 ? ['refused', ''] : ['answered', `m${winner}`]);
          expect(store.attempts.map(({ outcome }) => outcome)).toEqual(
            winner < 0 ? failures : [...failures.slice(0, winner), 'answered'],
          );
        },
      ),
    ));

  test.each([
    ['nothing', finished('end_turn')],
    ['only white space', says(' \n')],
    ['only thinking', [{ type: 'thinking', text: 'Hm.' }, ...finished('max_tokens')]],
    ['only a content filter', finished('refusal')],
  ])('a reply with %s goes to the next model', async (_, reply) => {
    const { ask, gateways } = fakeRouter();
    gateways.script('first', reply);
    expect((await ask()).text).toBe('second');
  });

  test('a check that the model exists may end at its one token', async () => {
    const { ask, gateways } = fakeRouter();
    gateways.script('first', finished('max_tokens'));
    expect(await ask({ max_tokens: 1 })).toMatchObject({ kind: 'answered', stopReason: 'max_tokens' });
  });

  test("a tier's words are held to the end, and a model key's go out as they come", async () => {
    const { ask, gateways, clock } = fakeRouter();
    gateways.script('first', [half, 1000, ...says('wer.')]);
    const [held, live] = [[], []];
    const replies = Promise.all([ask({}, { events: held }), ask({ model: 'first' }, { events: live })]);
    await clock.advance(500);
    expect([held, live]).toEqual([[], [half]]);
    await clock.advance(500);
    expect((await replies).map(({ text }) => text)).toEqual(['Half an answer.', 'Half an answer.']);
  });

  test('a model may think in silence for ten minutes, again and again, and a stalled one is given up on', async () => {
    const { ask, gateways, clock, store } = fakeRouter();
    gateways.script(
      'first',
      [600_000, { type: 'progress', characters: 1000 }, 600_000, ...says('Thought.')],
      [half, Infinity],
    );
    const patient = ask();
    await clock.advance(1_200_000);
    expect((await patient).text).toBe('Thought.');
    const stalled = ask();
    await clock.advance(610_000);
    expect((await stalled).text).toBe('second');
    expect(store.attempts[1]).toMatchObject({ outcome: 'stall', isEstimated: true });
  });

  test.each([-3_600_000, 3_600_000])('a clock set by %i ms neither ends a silence nor draws it out', async (step) => {
    const { ask, gateways, clock } = fakeRouter();
    gateways.script(
      'first',
      [500_000, { type: 'progress', characters: 1000 }, 500_000, ...says('Thought.')],
      [Infinity],
    );
    const now = clock.now.bind(clock);
    const patient = ask();
    await clock.advance(550_000);
    clock.now = () => now() + step;
    await clock.advance(450_000);
    expect((await patient).text).toBe('Thought.');
    const stalled = ask();
    await clock.advance(1000);
    clock.now = () => now() + 2 * step;
    await clock.advance(609_000);
    expect((await stalled).text).toBe('second');
  });

  test.each([-3_600_000, 3_600_000])('a clock set by %i ms leaves the wait for reservations as it is', async (step) => {
    const { ask, gateways, clock } = fakeRouter(
      { first: { price: { input: 0, output: 1000 } } },
      { budget: { daily_usd: 1 } },
    );
    gateways.script('first', [Infinity]);
    void ask({}, { agent: 'a' });
    await clock.advance(1);
    let outcome;
    void ask({}, { agent: 'b' }).then(({ kind }) => (outcome = kind));
    await clock.advance(1000);
    const now = clock.now.bind(clock);
    clock.now = () => now() + step;
    await clock.advance(98_000);
    expect(outcome).toBeUndefined();
    await clock.advance(2000);
    expect(outcome).toBe('refused');
  });

  test('a client that hangs up stops the call, cools nothing, and is billed an estimate', async () => {
    const { ask, gateways, clock, store, called, activity } = fakeRouter();
    gateways.script('first', [half, Infinity]);
    const client = new AbortController();
    const reply = ask({}, { signal: client.signal });
    await clock.advance(1);
    client.abort();
    expect((await reply).kind).toBe('abandoned');
    expect([called(), activity().cooling]).toEqual([['first'], []]);
    expect(store.attempts).toMatchObject([{ outcome: 'abandoned', isEstimated: true, usage: { output: 4 } }]);
  });
});

describe('cooling', () => {
  test.each([
    ['60 s', {}, 60_000],
    ["the gateway's hint", { waitMs: 5000 }, 5000],
  ])('a failed model cools for %s', async (_, details, ms) => {
    const { ask, gateways, clock, store } = fakeRouter();
    gateways.script('first', fails('server-error', details), says('first'));
    await ask({}, { agent: 'a' });
    await clock.advance(ms - 1);
    expect((await ask({}, { agent: 'b' })).text).toBe('second');
    expect(store.attempts.at(-1).passedOver).toEqual([{ candidate: 'first', kind: 'server-error', isCooling: true }]);
    await clock.advance(1);
    expect((await ask({}, { agent: 'c' })).text).toBe('first');
  });

  test('a 400 moves on without cooling', async () => {
    const { ask, gateways } = fakeRouter();
    gateways.script('first', fails('bad-request'), says('first'));
    expect([(await ask({}, { agent: 'a' })).text, (await ask({}, { agent: 'b' })).text]).toEqual(['second', 'first']);
  });

  test.each([
    ['bad-key', ['first', 'third']],
    ['rate-limit', ['first', 'second']],
  ])('after %s, the calls go to %j', async (kind, expected) => {
    const { ask, gateways, called } = fakeRouter({ first: {}, second: { gateway: 'first' }, third: {} });
    gateways.script('first', fails(kind));
    await ask();
    expect(called()).toEqual(expected);
  });

  test('a new key is tried at once', async () => {
    const { ask, gateways, credentials } = fakeRouter();
    gateways.script('first', fails('bad-key'), says('first'));
    await ask({}, { agent: 'a' });
    credentials.stored = new Map([['first', ['new']]]);
    expect((await ask({}, { agent: 'b' })).text).toBe('first');
  });

  test('when all are cooling, only the best that gave no wait hint is tried', async () => {
    const { ask, gateways, called } = fakeRouter({ first: {}, second: {}, third: {} });
    gateways.script('first', fails('rate-limit', { waitMs: 30_000 }));
    for (const model of ['second', 'third']) gateways.script(model, fails('server-error'));
    await ask();
    await ask();
    expect(called()).toEqual(['first', 'second', 'third', 'second']);
  });
});

describe('affinity', () => {
  test('a conversation stays with the model that served it, and a new one returns to the leader', async () => {
    const { ask, gateways, clock } = fakeRouter();
    gateways.script('first', fails('server-error'), says('first'));
    await ask({}, { agent: 'a' });
    await clock.advance(60_000);
    const texts = [
      await ask({}, { agent: 'a' }),
      await ask({}, { agent: 'b' }),
      await ask({}, { agent: 'a', session: 't' }),
    ];
    expect(texts.map(({ text }) => text)).toEqual(['second', 'first', 'first']);
  });

  test('a rate-limited key cools while the others serve, and a conversation keeps its key', async () => {
    const { ask, gateways, credentials, clock } = fakeRouter();
    credentials.stored = new Map([['first', ['one', 'two']]]);
    gateways.script('first', fails('rate-limit', { waitMs: 5000 }), says('first'));
    for (const agent of ['a', 'b']) await ask({}, { agent });
    await clock.advance(5000);
    for (const agent of ['a', 'c']) await ask({}, { agent });
    expect(gateways.calls.map(({ target }) => target.apiKey)).toEqual(['one', 'two', 'two', 'two', 'one']);
  });

  test("a model's own failure is not tried with each of its keys", async () => {
    const { ask, gateways, credentials, called } = fakeRouter();
    credentials.stored = new Map([['first', ['one', 'two']]]);
    gateways.script('first', fails('server-error'));
    await ask();
    expect(called()).toEqual(['first', 'second']);
  });
});

describe('when every candidate fails', () => {
  async function refusalAfter(first, second, models = undefined) {
    const { ask, gateways } = fakeRouter(models);
    gateways.script('first', first);
    gateways.script('second', second);
    return (await ask()).refusal;
  }

  test.each([
    ['server-error', 'bad-key', 'overloaded', true],
    ['bad-request', 'cut', 'overloaded', true],
    ['quota', 'bad-key', 'overloaded', false],
    ['bad-key', 'not-found', 'forbidden', false],
    ['bad-request', 'no-credit', 'forbidden', false],
    ['bad-request', 'bad-request', 'bad-request', false],
  ])('%s and %s make %s', async (first, second, kind, isRetried) => {
    const refusal = await refusalAfter(fails(first, { message: 'one' }), fails(second, { message: 'two' }));
    expect([refusal.kind, isWorthRetrying(refusal)]).toEqual([kind, isRetried]);
    expect(refusal.message).toMatch(/first.*one.*second.*two/s);
  });

  test('the client is told to wait for the soonest, or not to retry if that is far off', async () => {
    const limited = (waitMs) => fails('rate-limit', { waitMs });
    expect((await refusalAfter(limited(9000), limited(4000))).retryInMs).toBe(4000);
    expect(isWorthRetrying(await refusalAfter(limited(3_600_000), limited(900_000)))).toBe(false);
  });

  test('a harness-only candidate is skipped, and its dispatch command is offered', async () => {
    const refusal = await refusalAfter(fails('cut'), [], { first: {}, second: { harness: 'codex' } });
    expect(refusal.message).toContain('sonata dispatch --tier code-simple');
  });

  test("a 400 that all agree on keeps the gateway's wording", async () => {
    const invalid = fails('bad-request', { message: 'Invalid `signature` in `thinking` block' });
    expect((await refusalAfter(invalid, invalid)).message).toBe('Invalid `signature` in `thinking` block');
  });
});

describe('repairs', () => {
  const asksFor = (details) => fails('bad-request', { repair: { maxOutputTokens: 500 }, ...details });
  const caps = (gateways) => gateways.calls.map(({ request }) => request.max_tokens);

  test('a 400 that says how to succeed is retried, recorded and remembered', async () => {
    const { ask, gateways, store } = fakeRouter();
    gateways.script('first', asksFor(), says('first'));
    expect([(await ask()).text, (await ask()).text]).toEqual(['first', 'first']);
    expect(caps(gateways)).toEqual([1000, 500, 500]);
    expect(store.attempts.map(({ outcome }) => outcome)).toEqual(['bad-request', 'answered', 'answered']);
  });

  test('a repair for one prompt is not remembered', async () => {
    const { ask, gateways } = fakeRouter();
    gateways.script('first', asksFor({ repairHoldsOnce: true }), says('first'));
    await ask();
    await ask();
    expect(caps(gateways)).toEqual([1000, 500, 1000]);
  });

  test('a request is repaired only once', async () => {
    const { ask, gateways, called } = fakeRouter();
    gateways.script('first', asksFor());
    await ask();
    expect(called()).toEqual(['first', 'first', 'second']);
  });
});
