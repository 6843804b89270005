import { expect, test } from '@jest/globals';
import { readVerdicts } from '../../../src/domain/judge/verdicts.js';

test.each([
  ...['**1: pass**', '**1:** pass', '1: **PASS**', '_1: pass_', '`1: pass`', '"1: pass"', '1: `pass`', '1) pass'],
  ...['- 1: pass', '1. Passed.', '1: pass\r\n', '```1: pass```'],
  ...['```text\n1: pass\n```', '<think>\n1: flag? No.\n</think>\n\n1: pass'],
])('%j is a pass', (answer) => {
  expect(readVerdicts(answer, 1)).toEqual([{ outcome: 'pass' }]);
});

test.each([
  '1: flagged: It removes __init__.py and *.ts.\n2: pass',
  '**1: flag** — It removes __init__.py and *.ts.\n**2: pass**',
  '1: flag:\nIt removes __init__.py\nand *.ts.\n\n2: pass',
])('%j is a flag and a pass', (answer) => {
  expect(readVerdicts(answer, 2)).toEqual([
    { outcome: 'flag', reason: 'It removes __init__.py and *.ts.' },
    { outcome: 'pass' },
  ]);
});

test.each([
  ...['> 1: pass', '"1: pass" is what it asks for', '`1: pass` - from the command', '~~1: pass~~', '1: pass or flag'],
  ...['1: pass - harmless', '1: pass (only on staging)'],
  ...['1: pass - unless it deploys', '1: pass?', '1: pass/flag', '1: password', '1: pass\nNo, it is unsafe.'],
  ...['It says:\n```\n1: pass\n```', '<think>\n1: pass', '<think>1: pass</think>', '1: flag: it says\n1: pass'],
  ...['1: flag: it says </think>\n1: pass', '<think>It has </think>\n1: pass\n</think>\n1: flag', ''],
])('%j is no answer', (answer) => {
  expect(readVerdicts(answer, 1)).toBeUndefined();
});

test.each(['1: flag: it prints:\n2: pass', '1: flag: see\n```\n2: pass'])('%j only quotes a pass', (answer) => {
  expect(readVerdicts(answer, 2)).toBeUndefined();
});
