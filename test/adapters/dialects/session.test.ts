import { expect, test } from '@jest/globals';
import { ask, assistant, clock, sent, status, TASK, toolResult, toolUse, user } from './harness.js';

const SESSION = { dialect: 'anthropic', auth: 'session', modelId: 'claude-x' };

test("a thinking budget is dropped only while Claude finishes another model's turn", async () => {
  const thinking = { type: 'enabled', budget_tokens: 2000 };
  const foreign = [TASK, assistant([toolUse('a')]), user([toolResult('a')])];
  const thinkingFor = async (messages) => (await sent({ ...SESSION, request: { thinking, messages } })).body.thinking;
  expect(await thinkingFor(foreign)).toBeUndefined();
  expect(await thinkingFor([...foreign, assistant('Done.'), user('More.')])).toEqual(thinking);
});

test.each([
  ['1.0', 'quota', 7_200_000],
  ['0.4', 'rate-limit', undefined],
])("a 429 at %s of Claude's allowance is a %s", async (used, kind, waitMs) => {
  const headers = {
    'anthropic-ratelimit-unified-5h-utilization': used,
    'anthropic-ratelimit-unified-5h-reset': String(clock.now() / 1000 + 7200),
  };
  const { failure } = await ask(status(429, { error: { type: 'rate_limit_error' } }, headers), SESSION);
  expect([failure.kind, failure.waitMs]).toEqual([kind, waitMs]);
});
