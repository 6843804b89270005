import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { rankOnBoard } from '../../../src/adapters/prompts/board.js';
import { pickMany, pickOne } from '../../../src/adapters/prompts/pick.js';
import { KEYS } from '../../support/terminal.js';

const { down, up, left, shiftDown, shiftUp, end, enter, backspace, ctrlA } = KEYS;

/** Types the keys at a prompt. `screen` is what it showed before the last of them. */
async function typeAt(prompt, config, keys) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const frames = [];
  output.on('data', (chunk) => frames.push(String(chunk)));
  const answered = prompt(config, { input, output });
  const settled = () => new Promise((resolve) => setImmediate(resolve));
  let screen;
  for (const key of keys) {
    await settled();
    screen = frames.findLast((frame) => frame.includes('\n'));
    input.write(key);
  }
  return { answer: await answered, screen: stripVTControlCharacters(screen), raw: frames.join('') };
}

describe('the board', () => {
  const board = {
    title: 'Rank code-simple',
    rows: [
      { candidate: 'a', score: 41.2, costPerTaskUsd: 0.08, why: 'best value' },
      { candidate: 'b', why: 'nothing is known' },
      { candidate: 'c', score: 70, costPerTaskUsd: 4 },
    ],
    order: ['a', 'b'],
    proposal: ['c', 'a'],
    credit: 'Scores: invented',
  };

  test.each([
    ['shift and an arrow move a row', [shiftDown, enter], ['b', 'a']],
    ['plain keys move it too', [down, 'u', enter], ['b', 'a']],
    ['a row stops at the ends of the list', [shiftUp, up, 'd', 'd', 'd', enter], ['b', 'a']],
    ['a row that is put in can be moved at once', [end, ' ', shiftUp, enter], ['a', 'c', 'b']],
    ['a row can be taken out', [' ', enter], ['b']],
    ['r takes the proposal', ['r', enter], ['c', 'a']],
    ['the left arrow discards', ['r', left], undefined],
    ['an empty list is not accepted', [' ', ' ', enter, ' ', enter], ['a']],
  ])('%s', async (_rule, keys, expected) => {
    expect((await typeAt(rankOnBoard, board, keys)).answer).toEqual(expected);
  });

  test("it shows scores, costs, the credit and the reason for the cursor's row", async () => {
    const { screen } = await typeAt(rankOnBoard, board, [down, left]);
    expect(screen).toMatch(/1\. a +41\.2 +\$0\.08\n❯ +2\. b +unscored\n +out c +70\.0 +\$4\.00\n\nnothing is known\n/);
    expect(screen).toContain('Scores: invented');
  });

  test("a long board with long names fits the screen, and others' text stays text", async () => {
    const order = Array.from({ length: 200 }, (_, index) => `\x1b]0;x\x07${'long-'.repeat(30)}${index}`);
    const rows = order.map((candidate) => ({ candidate, why: candidate }));
    const { screen, raw } = await typeAt(rankOnBoard, { ...board, rows, order }, [end, enter]);
    expect(screen).toMatch(/❯ 200\. .*long-199 +unscored\n +row 200 of 200/);
    expect(screen.split('\n').length).toBeLessThan(process.stderr.rows ?? 24);
    expect(raw).not.toContain('\x1b]');
  });
});

describe('picking', () => {
  const choices = ['GLM-5', 'glm-4', 'kimi'].map((label) => ({ value: { label }, label, detail: '128K' }));
  const question = { message: 'Models', choices, initial: [choices[2].value] };

  test.each([
    ['what was picked stays picked while it is filtered out', ['glm', down, ' ', enter], ['glm-4', 'kimi']],
    ['ctrl-a takes all that is shown', ['glm', ctrlA, enter], ['GLM-5', 'glm-4', 'kimi']],
    ['a filter that matches nothing can be undone', ['z', ' ', down, backspace, end, ' ', enter], []],
    ['the filter outlasts a pick', ['glm', ' ', '-4', ' ', enter], ['GLM-5', 'glm-4', 'kimi']],
  ])('%s', async (_rule, keys, expected) => {
    expect((await typeAt(pickMany, question, keys)).answer.map(({ label }) => label)).toEqual(expected);
  });

  test('one pick starts at the initial value', async () => {
    const { answer } = await typeAt(pickOne, { ...question, initial: choices[2].value }, [up, enter]);
    expect(answer).toBe(choices[1].value);
  });
});
