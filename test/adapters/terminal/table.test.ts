import { expect, test } from '@jest/globals';
import { columns } from '../../../src/adapters/terminal/table.js';

test('columns line up by what a terminal shows, through colours, wide letters, short rows and tall cells', () => {
  const rows = [['\x1b[1mab\x1b[22m', '5', 'x'], ['日本', '120', 'y\nz'], ['c']];
  expect(columns(rows, { indent: 1, alignRight: [1] }).split('\n')).toEqual([
    ' \x1b[1mab\x1b[22m      5  x',
    ' 日本  120  y',
    '            z',
    ' c',
  ]);
});
