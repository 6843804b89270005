import { expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { bodyWriter } from '../../../src/adapters/system/body-bytes.js';
import { LastTurns } from '../../../src/adapters/system/last-turns.js';
import { runs } from '../../support/runs.js';

const long = (letter) => letter.repeat(9000);
/** Many of these are nearly alike, and two long ones fill a piece. */
const NEAR = [
  ...[{ a: 1, b: 2 }, { b: 2, a: 1 }, { a: 1 }, { a: 1, b: undefined }, { 0: 1 }, {}, [1], [1, undefined], []],
  ...[undefined, null, NaN, '\ud800', { at: new Date(0) }, { at: new Date(1) }, { at: {} }],
  ...[{ text: long('a') }, { text: long('→') }, { text: long('a'), cache_control: {} }, long('b') + long('c')],
];
const item = fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...NEAR) }, fc.jsonValue({ maxDepth: 2 }));
const edit = fc.tuple(fc.nat(12), fc.nat(2), fc.array(item, { maxLength: 4 }), item);

test('each turn gives the bytes of JSON.stringify, however the list has changed', () => {
  fc.assert(
    fc.property(fc.array(edit, { minLength: 2, maxLength: 10 }), (edits) => {
      const write = bodyWriter();
      let messages = [];
      for (const [at, dropped, added, other] of edits) {
        messages = messages.toSpliced(at, dropped, ...added);
        const body = { 'odd "name"': other, messages, tools: added, last: other };
        expect(Buffer.concat(write('agent', body)).equals(Buffer.from(JSON.stringify(body)))).toBe(true);
      }
    }),
    { numRuns: runs(300) },
  );
});

test('no item is taken for one that is nearly like it', () => {
  const write = bodyWriter();
  for (const pair of NEAR.flatMap((one) => NEAR.map((other) => [one, other])))
    for (const item of pair)
      expect(Buffer.concat(write('agent', { list: [item] })).toString()).toBe(JSON.stringify({ list: [item] }));
});

test("each agent's earlier messages are not written again", () => {
  const write = bodyWriter();
  const turn = (agent, length) => write(agent, { messages: Array.from({ length }, () => ({ text: long(agent) })) });
  const [first] = [turn('a', 5), turn('b', 5)];
  const reused = turn('a', 7).filter((piece) => first.includes(piece));
  expect(Buffer.concat(reused).length).toBeGreaterThan(4 * 9000);
});

test('the turns that are kept fit their memory, and the oldest goes first', () => {
  const turns = new LastTurns(100);
  for (const [name, memoryBytes] of Object.entries({ a: 40, b: 40, c: 40, huge: 101 }))
    turns.set(name, { memoryBytes });
  expect([...turns.keys()].sort()).toEqual(['b', 'c']);
});

test('a turn is forgotten two minutes after its conversation last spoke', () => {
  jest.useFakeTimers();
  const turns = new LastTurns(100);
  for (const name of ['done', 'busy']) turns.set(name, { memoryBytes: 40 });
  jest.advanceTimersByTime(100_000);
  turns.set('busy', { memoryBytes: 50 });
  jest.advanceTimersByTime(100_000);
  jest.useRealTimers();
  expect([...turns.keys()]).toEqual(['busy']);
});
