import { expect, test } from '@jest/globals';
import { screenWidth, summaryOf } from '../../../src/adapters/prompts/screen.js';

const leaving = (room) => 'q'.repeat(screenWidth() - '✔  '.length - room);

test.each([
  [26, 'small-1, medium-2, large-3'],
  [25, 'small-1 and 2 more'],
  [0, 'small-1 and 2 more'],
])('with room for %i characters, an answer reads "%s"', (room, summary) =>
  expect(summaryOf(['small-1', 'medium-2', 'large-3'], leaving(room))).toBe(summary),
);

test('an empty answer reads "none"', () => expect(summaryOf([], 'Roles')).toBe('none'));
