import { describe, expect, test } from '@jest/globals';
import { fails, says } from '@sonata/domain/testing';
import { conversationOf, fakeRouter } from './fake-router.js';

const HANG = [Infinity];
/** `count` pieces of text, one every `ms`. */
const writing = (count, ms, text) => Array.from({ length: count }, () => [ms, { type: 'text', text }]).flat();
const BRISK = [1000, ...writing(4, 1000, 'x'.repeat(200)), ...says('.')];

/** A router whose leader has answered once, in five seconds unless `record` says otherwise. */
async function withRecord(record = BRISK, ...config) {
  const router = fakeRouter(...config);
  const { ask, clock, gateways } = router;
  /** Moves the clock until the agent has its reply. */
  async function timed(agent, fields = {}) {
    let reply;
    void ask(fields, { agent }).then((given) => (reply = given));
    await clock.advance(0);
    let seconds = 0;
    for (; !reply; seconds++) await clock.advance(1000);
    return { ...reply, seconds };
  }
  if (record) {
    gateways.script('first', record);
    await timed('earlier');
    gateways.calls.length = 0;
  }
  return { ...router, timed };
}

describe('a call that is far behind its record', () => {
  test.each([
    ['hangs', HANG],
    ['hangs in mid-reply', [...writing(20, 1000, 'x'.repeat(200)), Infinity]],
    ['trickles', writing(999, 1000, 'word ')],
  ])('one that %s gives way, both are booked, and later agents lose nothing', async (_, reply) => {
    const { timed, gateways, store, called } = await withRecord();
    gateways.script('first', reply);
    const { text, seconds } = await timed('a');
    expect([text, seconds <= 90, gateways.calls[0].signal.aborted]).toEqual(['second', true, true]);
    expect(store.attempts.slice(1).map(({ outcome }) => outcome)).toEqual(['answered', 'stall']);
    expect(await timed('b')).toMatchObject({ text: 'second', seconds: 0 });
    expect(called()).toEqual(['first', 'second', 'second']);
  });

  test('it may still win, and the same silence is then not paid for twice', async () => {
    const { timed, gateways, store, called } = await withRecord();
    gateways.script('first', [300_000, ...says('Thought.')]);
    gateways.script('second', HANG);
    expect([(await timed('a')).text, (await timed('b')).text]).toEqual(['Thought.', 'Thought.']);
    expect(called()).toEqual(['first', 'second', 'first']);
    expect(store.attempts.slice(1).map(({ outcome }) => outcome)).toEqual(['answered', 'abandoned', 'answered']);
  });

  test.each([
    ['a long reply at its usual pace', BRISK, [...writing(400, 1000, 'x'.repeat(200)), ...says('.')]],
    ['a slow writer', [...writing(9, 1000, 'word '), ...says('.')], [...writing(400, 1000, 'word '), ...says('.')]],
    ['a slow thinker', [200_000, ...says('.')], [300_000, ...says('.')]],
    ['ten silent minutes with no record', null, [600_000, ...says('.')]],
  ])('%s is left alone', async (_, record, reply) => {
    const { timed, gateways, called } = await withRecord(record);
    gateways.script('first', reply);
    await timed('a');
    expect(called()).toEqual(['first']);
  });

  test.each([
    [1, [60, 90]],
    [2, [390, 410]],
  ])('a hang after %i long thoughts in a full record gives way within %j s', async (thoughts, [least, most]) => {
    const { timed, gateways, clock } = await withRecord();
    for (let answer = 0; answer < 20; answer++) await timed('a');
    gateways.script('first', [200_000, ...says('.')]);
    for (let thought = 0; thought < thoughts; thought++) await timed('a', { model: 'first' });
    await clock.advance(600_000);
    gateways.script('first', HANG);
    const { text, seconds } = await timed('b');
    expect([text, seconds >= least, seconds <= most]).toEqual(['second', true, true]);
  });

  test('trickles that end in time do not stretch the record', async () => {
    const { timed, gateways } = await withRecord();
    gateways.script('first', ...[30, 70, 130].map((seconds) => [...writing(seconds, 1000, 'x'), ...says('.')]));
    await timed('a');
    expect(await timed('a')).toMatchObject({ text: 'second', seconds: 45 });
  });

  test('it cools nothing while later calls are answered', async () => {
    const { ask, timed, gateways, clock, activity } = await withRecord();
    gateways.script('first', HANG, says('first'));
    const stuck = ask({}, { agent: 'a' });
    await clock.advance(1000);
    await timed('b');
    await clock.advance(90_000);
    expect([(await stuck).text, activity().cooling, (await timed('a')).text]).toEqual(['second', [], 'first']);
  });

  test('the second call does not wait for room under a cap, and is made once the first has failed', async () => {
    const dear = { price: { input: 0, output: 1000 } };
    const { timed, gateways } = await withRecord(BRISK, { first: dear, second: dear }, { budget: { daily_usd: 1 } });
    gateways.script('first', [200_000, ...fails('server-error')]);
    expect(await timed('a')).toMatchObject({ text: 'second', seconds: 200 });
  });

  test('a client that hangs up ends both calls', async () => {
    const { ask, gateways, clock, store } = await withRecord();
    for (const model of ['first', 'second']) gateways.script(model, HANG);
    const client = new AbortController();
    const reply = ask({}, { signal: client.signal });
    await clock.advance(90_000);
    client.abort();
    expect((await reply).kind).toBe('abandoned');
    expect(store.attempts.slice(1).map(({ outcome }) => outcome)).toEqual(['abandoned', 'abandoned']);
  });

  test('a second call that throws ends the first', async () => {
    const { ask, gateways, clock } = await withRecord();
    gateways.script('first', HANG);
    const reply = ask().catch(({ message }) => message);
    await clock.advance(1000);
    gateways.call = () => Promise.reject(new Error('a bug'));
    await clock.advance(90_000);
    expect([await reply, gateways.calls[0].signal.aborted]).toEqual(['a bug', true]);
  });

  test('a clock that is set ahead starts no second call', async () => {
    const { ask, gateways, clock, called } = await withRecord();
    gateways.script('first', [...writing(100, 1000, 'x'.repeat(200)), ...says('.')]);
    const reply = ask();
    await clock.advance(10_000);
    const now = clock.now.bind(clock);
    clock.now = () => now() + 3_600_000;
    await clock.advance(90_000);
    await reply;
    expect(called()).toEqual(['first']);
  });
});

describe('a candidate that is down', () => {
  test.each([
    ['a record', BRISK],
    ['no record', null],
  ])('hung with %s, it is tried again at little cost, and gets its agents back', async (_, record) => {
    const { ask, timed, gateways, clock } = await withRecord(record);
    gateways.script('first', HANG);
    void ask({}, { agent: 'a' });
    await clock.advance(180_000);
    for (let minute = 0; minute < 30; minute++) {
      expect((await timed('b')).seconds).toBeLessThanOrEqual(record ? 3 : 45);
      await clock.advance(60_000);
    }
    gateways.script('first', [1000, ...says('first')]);
    await clock.advance(480_000);
    expect([(await timed('b')).text, (await timed('c')).text]).toEqual(['first', 'first']);
  });

  test('one that starts slowly with a cold cache gets its agents back from a quicker fallback', async () => {
    const { timed, gateways, clock } = await withRecord(null);
    const cold = [20_000, ...says('first')];
    gateways.script('first', cold, BRISK, BRISK, HANG, cold);
    gateways.script('second', [8000, ...says('second')]);
    for (let turn = 0; turn < 4; turn++) await timed('earlier');
    const texts = [];
    for (let trial = 0; trial < 6; trial++) {
      await clock.advance(240_000);
      texts.push((await timed(`agent ${trial}`)).text);
    }
    expect([texts[0], texts.at(-1)]).toEqual(['second', 'first']);
  });

  test('one that still trickles is found out in seconds', async () => {
    const { timed, gateways, clock } = await withRecord();
    gateways.script('first', [{ type: 'text', text: 'x'.repeat(100) }, ...writing(999, 1000, 'x')]);
    await timed('a');
    await clock.advance(60_000);
    expect(await timed('b')).toMatchObject({ text: 'second', seconds: 8 });
  });

  test('its cool-downs double up to four minutes, and start over after an answer', async () => {
    const { ask, gateways, clock, activity } = fakeRouter();
    const down = fails('server-error');
    gateways.script('first', ...Array(10).fill(down), says('first'), down);
    const lengths = [];
    for (let round = 0; round < 7; round++) {
      await Promise.all((round < 5 ? ['a', 'b'] : ['a']).map((name) => ask({}, { agent: name + round })));
      lengths.push((activity().cooling[0]?.until ?? clock.now()) - clock.now());
      await clock.advance(lengths.at(-1));
    }
    expect(lengths.map((ms) => ms / 60_000)).toEqual([1, 2, 4, 4, 4, 0, 1]);
  });

  test('with all cooling, they take turns', async () => {
    const { ask, gateways, called } = fakeRouter();
    for (const model of ['first', 'second']) gateways.script(model, fails('server-error'));
    for (let round = 0; round < 5; round++) await ask();
    expect(called()).toEqual(['first', 'second', 'first', 'second', 'first', 'second']);
  });
});

describe('going back', () => {
  test.each([fails('empty'), fails('malformed'), fails('cut', { status: 200 })].map((reply) => [reply]))(
    'one bad reply moves one request, and three in a row cool the model',
    async (bad) => {
      const { ask, gateways, activity } = fakeRouter();
      gateways.script('first', bad, says('first'), bad);
      expect([(await ask()).text, (await ask()).text]).toEqual(['second', 'first']);
      for (const agent of ['a', 'b', 'c']) {
        expect(activity().cooling).toEqual([]);
        await ask({}, { agent });
      }
      expect(activity().cooling).toHaveLength(1);
    },
  );

  const priced = (input) => ({ price: { input, cached_input: input / 10, output: input } });
  test.each([
    ['a dear fallback is left', 10, 60_000, 'first'],
    ['a warm cache at the same price is kept', 1, 60_000, 'second'],
    ['a cache that has gone cold is left', 1, 400_000, 'first'],
    ['a fallback that is cheaper anyway is left', 0.1, 60_000, 'first'],
  ])('%s', async (_, rate, idleMs, expected) => {
    const { ask, gateways, clock } = fakeRouter({ first: priced(1), second: priced(rate) });
    const usage = { input: 1000, cacheRead: 39_000, cacheWrite: 0, output: 100, reasoning: 0 };
    gateways.script('first', fails('server-error'), says('first', { usage }));
    gateways.script('second', says('second', { usage }));
    const turn = { messages: conversationOf(40_000) };
    await ask(turn);
    await clock.advance(idleMs);
    expect((await ask(turn)).text).toBe(expected);
  });
});
