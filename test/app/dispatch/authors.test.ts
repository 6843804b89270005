import { expect, test } from '@jest/globals';
import { ledgerRow } from '../../support/ledger-rows.js';
import { call, CONFIG, finished, PROJECT, studio } from './studio.js';

const REVIEW = { tier: 'review-simple' };
const reviewers = (models = {}) =>
  studio({
    models: { ...CONFIG.models, ...models },
    tiers: { ...CONFIG.tiers, review: { simple: ['a', 'b'], complex: ['b'] } },
  });

test("a review passes over the model of the project's last run that wrote, which stays as a fallback", async () => {
  const world = reviewers();
  world.script('a', (host) => (host.emit(call(100)), finished('Done.')));
  expect((await world.dispatch(REVIEW)).model).toBe('a');
  await world.dispatch();
  expect((await world.dispatch(REVIEW)).model).toBe('b');
  world.script('b', () => ({ kind: 'failed', message: 'connection refused' }));
  expect(await world.dispatch(REVIEW)).toMatchObject({ model: 'a', state: 'DONE' });
});

test.each([
  ['its session', { CLAUDE_CODE_SESSION_ID: 's' }, PROJECT, 'b'],
  ['another session', { CLAUDE_CODE_SESSION_ID: 't' }, PROJECT, 'a'],
  ['its project', {}, PROJECT, 'b'],
  ['another project', {}, '/other', 'a'],
])('an agent of the router wrote in %s', async (_, env, project, reviewer) => {
  const world = reviewers({ a: { gateway: 'acme', id: 'large-2', harness: 'pi', harness_id: 'p/a' } });
  world.store.attempts.push(ledgerRow({ model: 'large-2', project, startedAt: world.clock.now() - 5000 }));
  expect((await world.dispatch({ ...REVIEW, env })).model).toBe(reviewer);
});
