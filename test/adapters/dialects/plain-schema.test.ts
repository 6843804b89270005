import { expect, test } from '@jest/globals';
import { plainSchema } from '../../../src/adapters/dialects/request/plain-schema.js';

const of = (properties, more = {}) => ({ type: 'object', properties, ...more });
const STRING = { type: 'string' };

test.each([
  [
    'bounds and patterns go, and a property of such a name stays',
    of({ pattern: { ...STRING, pattern: 'a', maxLength: 9 } }),
    of({ pattern: STRING }),
  ],
  ['boolean schemas', of({ any: true, never: false }, { additionalProperties: false }), of({ any: {} })],
  [
    'a reference is inlined under its siblings',
    of(
      { a: { $ref: '#/$defs/A', description: 'Mine.' } },
      { $defs: { A: of({ b: STRING }, { description: 'Its.' }) } },
    ),
    of({ a: of({ b: STRING }, { description: 'Mine.' }) }),
  ],
  ['recursion ends', of({ child: { $ref: '#' } }), of({ child: { type: 'object' } })],
  [
    'const, oneOf and null',
    of({ a: { oneOf: [{ const: 1 }, { type: ['string', 'null'] }] } }),
    of({ a: { anyOf: [{ enum: [1] }, STRING] } }),
  ],
  [
    'the root is one object',
    {
      type: 'object',
      allOf: [of({ a: STRING }, { required: ['a'] })],
      anyOf: [of({ b: STRING }, { required: ['b'] })],
    },
    of({ a: STRING, b: STRING }, { required: ['a'] }),
  ],
])('%s', (_, schema, plain) => expect(plainSchema(schema)).toEqual(plain));

test('references that double at each level stay small', () => {
  const next = (level) => ({ $ref: `#/$defs/${level + 1}` });
  const $defs = Object.fromEntries(
    Array.from({ length: 40 }, (_, level) => [level, of({ a: next(level), b: next(level) })]),
  );
  expect(JSON.stringify(plainSchema(of({ a: next(-1) }, { $defs }))).length).toBeLessThan(20_000);
});
