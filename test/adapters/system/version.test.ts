import { expect, test } from '@jest/globals';
import { isOlder } from '../../../src/adapters/system/version.js';

test.each([
  ['1.0.0-rc.1', '1.0.0'],
  ['1.0.0-rc.9', '1.0.0-rc.10'],
  ['1.9.0', '1.10.0-alpha'],
  ['2025.01.02', '2025.1.10'],
])('%s is older than %s', (older, newer) => {
  expect([isOlder(older, newer), isOlder(newer, older), isOlder(older, older)]).toEqual([true, false, false]);
});
