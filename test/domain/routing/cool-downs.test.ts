import { expect, test } from '@jest/globals';
import { CoolDowns, coolingOf } from '../../../src/domain/routing/cool-downs.js';

const route = {
  candidate: { key: 'fast' },
  gateway: 'acme',
  identity: 'acme fast-1',
  keys: ['one', 'two'],
  target: { baseUrl: 'https://acme.example/v1', modelId: 'fast-1' },
};
const limited = (key, waitMs) => [key, { kind: 'rate-limit', waitMs }];
const broke = (key) => [key, { kind: 'no-credit' }];

test.each([
  ['one key of two is rate limited', [limited('two', 5000)], undefined, undefined],
  ['both are', [limited('one', 9000), limited('two', 5000)], 5000, undefined],
  ['one is, and the other has no credit', [limited('one', 9000), broke('two')], 9000, undefined],
  ['neither has credit', [broke('one'), broke('two')], 60_000, 60_000],
  ['the model is down', [['one', { kind: 'server-error' }], limited('two', 5000)], 60_000, undefined],
])('until when a model and its neighbour are cooling if %s', (_, failures, own, neighbours) => {
  const coolDowns = new CoolDowns();
  for (const [key, failure] of failures) coolDowns.recordFailure({ route, key }, { ...failure, message: 'no' }, 0);
  const until = (gateway, id) => coolingOf(coolDowns.all(0), gateway, id)?.until;
  expect([until('acme', 'fast-1'), until('acme', 'slow-1'), until('other', 'fast-1')]).toEqual([
    own,
    neighbours,
    undefined,
  ]);
});
