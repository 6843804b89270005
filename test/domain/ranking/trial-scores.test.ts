import { expect, test } from '@jest/globals';
import { compareScores, trialScores, wilsonInterval } from '../../../src/domain/ranking/trial-scores.js';
import { outcomeOf } from '../../fakes/outcomes.js';

/** A task for each mark, which is `+` for solved, `-` for failed and a space for untried. */
const tried = (model, marks, fields = {}) =>
  [...marks].flatMap((mark, at) => {
    const trial = { repository: 'r', task: `t${at}` };
    return mark === ' ' ? [] : outcomeOf({ source: 'trial', model, hasPassed: mark === '+', trial, ...fields });
  });

test.each([
  [8, 10, 0.4902, 0.9433],
  [0, 10, 0, 0.2775],
  [10, 10, 0.7225, 1],
  [0, 0, 0, 1],
])('%d of %d has the interval from %d to %d', (passed, tasks, low, high) => {
  expect(wilsonInterval(passed, tasks)).toEqual({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});

test('failed tasks count in the cost of the solved, and the kinds of cost stay apart', () => {
  const cost = { priced: 10, covered: 4, unpricedTokens: 1 };
  const outcomes = [...tried('b', '--'), ...tried('a', '+-+-', { cost, effort: 'high', durationMs: 7 }), outcomeOf()];
  expect(trialScores(outcomes)).toMatchObject([
    { key: 'a@high', tasks: 4, solved: 2, costPerSolved: { priced: 20, covered: 8, unpricedTokens: 2 } },
    { key: 'b', tasks: 2, solved: 0, costPerSolved: undefined },
  ]);
});

test('a task counts as it was last tried, and a key for the model that it last named', () => {
  const outcomes = [...tried('a', '++++', { modelId: 'old' }), ...tried('a', '--'), ...tried('a', '+')];
  expect(trialScores(outcomes)).toMatchObject([{ tasks: 2, solved: 1 }]);
});

test.each([
  ['++++++', '------', 0.03125, true],
  ['++++++', '----- ', 0.0625, false],
  ['+++++++++-', '---------+', 0.021484, true],
  ['++--', '++--', 1, false],
])('%s against %j has p = %d', (a, b, p, isClear) => {
  const [first, second] = trialScores([...tried('a', a), ...tried('b', b)]);
  expect(compareScores(first, second)).toMatchObject({ p: expect.closeTo(p, 5), isClear });
});
