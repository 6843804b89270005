import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { MAX_DEPTH, outlineOf } from '../../../src/adapters/router/outline.js';
import { parseOutlined } from '../../../src/adapters/router/parse-body.js';
import { runs } from '../../support/runs.js';

/** Parses each text as the turn after the one before. */
function conversation() {
  let last;
  return (text) => {
    const outline = outlineOf(Buffer.from(text), last);
    const body = parseOutlined(outline);
    last = outline;
    return body;
  };
}

const outcome = (parse, text) => {
  try {
    return JSON.stringify(parse(text));
  } catch (error) {
    return error.message;
  }
};

const words = fc.string({ unit: fc.constantFrom(...'"\\[]{},: a→é😀\n'), maxLength: 6 });
const item = fc.oneof(
  fc.record({ run: fc.nat(2), text: words, more: fc.array(fc.record({ text: words }), { maxLength: 2 }) }),
  fc.jsonValue({ maxDepth: 2 }),
);
/** Bodies drawn from a few items, so that turns repeat, move, drop and add them. */
const bodies = fc.array(item, { minLength: 1, maxLength: 3 }).chain((items) => {
  const list = fc.array(fc.constantFrom(...items), { maxLength: 5 });
  const field = fc.tuple(
    fc.constantFrom('messages', 'tools', '__proto__', '1', 'é['),
    fc.oneof(list, list, fc.constantFrom(...items)),
    fc.constantFrom(0, 0, 1),
  );
  const body = fc
    .array(field, { maxLength: 4 })
    .map((fields) => `{${fields.map(([name, value, gap]) => `"${name}":${JSON.stringify(value, null, gap)}`)}}`);
  return fc.array(body, { minLength: 2, maxLength: 5 });
});

test('each turn gives what JSON.parse would, whatever came before', () => {
  fc.assert(
    fc.property(bodies, (texts) => {
      const parse = conversation();
      for (const text of texts.flatMap((text) => [text, text]))
        expect(outcome(parse, text)).toBe(outcome(JSON.parse, text));
    }),
    { numRuns: runs(300) },
  );
});

test("a turn that is damaged anywhere gives JSON.parse's result or error", () => {
  fc.assert(
    fc.property(bodies, fc.nat(), fc.nat(2), fc.constantFrom('', ...'"\\[]{},:'), (texts, place, cut, added) => {
      const parse = conversation();
      for (const text of texts) {
        const characters = [...text];
        characters.splice(place % characters.length, cut, added);
        for (const each of [text, characters.join('')]) expect(outcome(parse, each)).toBe(outcome(JSON.parse, each));
      }
    }),
    { numRuns: runs(300) },
  );
});

test('what a turn repeats is not parsed again, though it has moved in the body', () => {
  const parse = conversation();
  const first = parse('{"messages":[{"a":1},{"b":2,"mark":true}],"tools":[{"name":"Read"}]}');
  const second = parse('{"messages":[{"a":1},{"b":2},{"c":3}],"tools":[{"name":"Read"}]}');
  expect(second.messages).toEqual([{ a: 1 }, { b: 2 }, { c: 3 }]);
  expect(second.messages[0]).toBe(first.messages[0]);
  expect(second.tools[0]).toBe(first.tools[0]);
});

test('a repeated item counts as many values as a new one', () => {
  const bytes = Buffer.from('{"messages":[{"a":[1,2,{}]},{"b":"x,y"}]}');
  const first = outlineOf(bytes);
  expect(outlineOf(bytes, first).values).toBe(first.values);
});

test('depth is limited inside items and outside them, and brackets in text are not depth', () => {
  const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
  const bodies = (depth) => [`{"a":${nested(depth - 1)}}`, `{"a":[{"b":${nested(depth - 3)}}]}`];
  for (const text of [...bodies(MAX_DEPTH), `{"a":"\\"${nested(999)}"}`])
    expect(outlineOf(Buffer.from(text))).toBeDefined();
  for (const text of bodies(MAX_DEPTH + 1)) expect(outlineOf(Buffer.from(text))).toBeUndefined();
});

test('a body of countless items is parsed whole', () => {
  const outline = outlineOf(Buffer.from(`{"a":[${'{},'.repeat(60_000)}{"run":0}]}`));
  expect(outline.lists).toEqual([]);
  expect(parseOutlined(outline).a[60_000]).toEqual({ run: 0 });
});
