import { describe, expect, test } from '@jest/globals';
import { FakeOutcomes, outcomeOf } from '../../fakes/outcomes.js';
import { sandbox } from '../../support/use-sandbox.js';
import { open } from './ledger.js';

describe.each([
  ['SQLite', () => open(sandbox()).outcomes],
  ['the fake', () => new FakeOutcomes()],
])('%s', (_, make) => {
  const trial = outcomeOf({
    ...{ at: 2000, source: 'trial', project: '/p', tier: 'simple', effort: 'high', durationMs: 5 },
    ...{ cost: { priced: 5e9, covered: 2, unpricedTokens: 3 }, trial: { repository: 'r', task: 't' } },
  });

  test('gives outcomes back whole and oldest first, or those of a time or a repository', async () => {
    const [outcomes, check] = [make(), outcomeOf({ hasPassed: false })];
    for (const outcome of [trial, check]) await outcomes.record(outcome);
    expect((await outcomes.list({})).right).toEqual([check, trial]);
    expect((await outcomes.list({ since: 2000 })).right).toEqual([trial]);
    expect((await outcomes.list({ repository: 'r' })).right).toEqual([trial]);
    expect((await outcomes.list({ repository: 'other' })).right).toEqual([]);
  });

  test("forgets one task's outcomes, and no others", async () => {
    const [outcomes, other] = [make(), outcomeOf({ trial: { repository: 'other', task: 't' } })];
    for (const outcome of [trial, other]) await outcomes.record(outcome);
    await outcomes.forget(trial.trial);
    expect((await outcomes.list({})).right).toEqual([other]);
  });

  test('counts an outcome once, as it was last recorded', async () => {
    const [outcomes, again] = [make(), outcomeOf({ id: trial.id, hasPassed: false })];
    for (const outcome of [trial, again]) await outcomes.record(outcome);
    expect((await outcomes.list({})).right).toEqual([again]);
  });
});
