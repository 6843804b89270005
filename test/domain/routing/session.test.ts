import { expect, test } from '@jest/globals';
import { fakeRouter } from './fake-router.js';

const gateways = { plan: { auth: 'session' }, spare: { base_url: 'https://spare.example/v1' } };
const claudeCredential = { secret: 'secret', headers: { 'x-api-key': 'secret' } };

test("a dispatch run's placeholder is no Claude credential, so a session model is passed over", async () => {
  const { ask, called } = fakeRouter({ plan: {}, spare: {} }, { native: { gateways } });
  const inRun = { claudeCredential, run: { run: 'run-1', role: 'code' } };
  expect((await ask({ model: 'plan' }, inRun)).refusal?.message).toContain('this request carries none');
  expect([(await ask({}, inRun)).text, called()]).toEqual(['spare', ['spare']]);
  expect((await ask({}, { claudeCredential, agent: 'a' })).text).toBe('plan');
});
