import { describe, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { MemoryLimit } from '../../../src/adapters/router/memory-limit.js';
import { memoryNeeded } from '../../../src/adapters/router/memory-needed.js';
import { outlineOf } from '../../../src/adapters/router/outline.js';

/** Allows 200 bytes at work, and 100 waiting. */
function smallLimit() {
  const clock = new FakeClock();
  const memory = new MemoryLimit(clock, 800);
  function enter(neededBytes, bytes = 10) {
    const client = new AbortController();
    const visitor = { state: 'waiting', hangUp: () => client.abort(), finish: undefined };
    void memory.withShare(async (share) => {
      visitor.state = (await share.waitForTurn(bytes, neededBytes, client.signal)) ? 'working' : 'refused';
      if (visitor.state === 'working') await new Promise((resolve) => (visitor.finish = resolve));
    });
    return visitor;
  }
  const states = async (...visitors) => (await clock.advance(1), visitors.map(({ state }) => state).join(' '));
  return { clock, enter, states };
}

describe('the memory limit', () => {
  test('serves in order of arrival, and a request of any neededBytes when it is alone', async () => {
    const { enter, states } = smallLimit();
    const [first, huge, small] = [enter(150), enter(5000, 90), enter(10)];
    expect(await states(first, huge, small)).toBe('working waiting waiting');
    first.finish();
    expect(await states(huge, small)).toBe('working waiting');
    huge.finish();
    expect(await states(small)).toBe('working');
  });

  test('a waiter that hangs up frees its share and its bytes', async () => {
    const { enter, states } = smallLimit();
    const [, gone, next, extra] = [enter(150), enter(150, 90), enter(10), enter(10)];
    expect(await states(gone, next, extra)).toBe('waiting waiting refused');
    gone.hangUp();
    expect(await states(next)).toBe('working');
    expect(await states(enter(150, 50), enter(150, 50))).toBe('waiting waiting');
  });

  test('a wait ends before the client would give up', async () => {
    const { clock, enter, states } = smallLimit();
    const [, waiter] = [enter(200), enter(1)];
    await clock.advance(120_000);
    expect(await states(waiter)).toBe('refused');
  });
});

test('wide text, many values and a long reply each need more than their bytes', () => {
  const needed = (text) => memoryNeeded(outlineOf(Buffer.from(text)), { max_tokens: 1, ...JSON.parse(text) });
  const filler = 'x'.repeat(1e6);
  const plain = needed(`{"a":"${filler}"}`);
  for (const text of [`{"a":"${filler}—"}`, `{"a":"${filler}\\u2014"}`, `{"a":[${'{},'.repeat(333_000)}{}]}`])
    expect(needed(text)).toBeGreaterThan(1.5 * plain);
  expect(needed(`{"a":"${filler}","max_tokens":64000}`)).toBeGreaterThan(1.5 * plain);
});
