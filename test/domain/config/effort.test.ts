import { expect, test } from '@jest/globals';
import { LEVELS, nearestLevel } from '@sonata/domain';
import fc from 'fast-check';

test.each([
  ['medium', ['low', 'high', 'max'], 'high'],
  ['xhigh', ['low', 'high', 'max'], 'max'],
  ['minimal', ['none', 'high'], 'high'],
  ['none', ['low', 'high'], 'low'],
  ['high', [], undefined],
])('%s among %j becomes %s', (wanted, supported, expected) => {
  expect(nearestLevel(wanted, supported)).toBe(expected);
});

test('a supported level is never changed', () => {
  fc.assert(
    fc.property(fc.shuffledSubarray([...LEVELS], { minLength: 1 }), (supported) => {
      expect(nearestLevel(supported[0], supported.toReversed())).toBe(supported[0]);
    }),
  );
});
