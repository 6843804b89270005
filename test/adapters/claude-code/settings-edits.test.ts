import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { addEntries, removeEntries, restoreEmptied } from '../../../src/adapters/claude-code/settings-edits.js';
import { runs } from '../../support/runs.js';

const ENTRIES = [
  { path: ['env', 'A'], value: 'one\n"two"' },
  { path: ['env', 'B'], value: 'b' },
  { path: ['permissions', 'allow'], value: 'Bash(sonata wait:*)', isItem: true },
  { path: ['statusLine'], value: { type: 'command', command: 'sonata line' } },
];

const undo = (text, { added, filled }) => restoreEmptied(removeEntries(text, added), filled).text;

const settings = fc.record(
  {
    env: fc.dictionary(fc.constantFrom('A', 'Z', 'é'), fc.string({ unit: 'grapheme' })),
    permissions: fc.record({ allow: fc.array(fc.string(), { maxLength: 3 }) }, { requiredKeys: [] }),
    statusLine: fc.record({ type: fc.constant('command') }),
    other: fc.jsonValue({ maxDepth: 2 }),
  },
  { requiredKeys: [] },
);

/** JSON with any white space between any two tokens. */
const spelt = fc
  .tuple(settings, fc.infiniteStream(fc.constantFrom('', '', ' ', '\n', '\r\n', '\n\t', '\n    ')))
  .map(([value, spaces]) =>
    JSON.stringify(value).replace(/"(?:\\.|[^"\\])*"|[{}[\],:]/g, (t) => t + spaces.next().value),
  );

test('adding entries and taking them out gives back every byte', () => {
  fc.assert(
    fc.property(spelt, (text) => {
      const edit = addEntries(text, ENTRIES);
      const { env, permissions, ...rest } = JSON.parse(text);
      expect(JSON.parse(edit.text)).toEqual({
        ...rest,
        env: { ...env, A: 'one\n"two"', B: 'b' },
        permissions: { allow: [...(permissions?.allow ?? []), 'Bash(sonata wait:*)'] },
        statusLine: ENTRIES[3].value,
      });
      expect(undo(edit.text, edit)).toBe(text);
    }),
    { numRuns: runs(500) },
  );
});

test.each([
  ['{\r\n\t"x": 1\r\n}', '{\r\n\t"x": 1,\r\n\t"env": {\r\n\t\t"B": "b"\r\n\t}\r\n}'],
  ['{ "env": { "A": "a" } }', '{ "env": { "A": "a", "B": "b" } }'],
  ['{"env":{"B":"1"},"env":{}}', '{"env":{"B":"1"},"env":{"B": "b"}}'],
])('an entry is laid out like the rest of %j', (before, after) => {
  expect(addEntries(before, [ENTRIES[1]]).text).toBe(after);
});

test('comments that were added since stay, and still end where they did', () => {
  const edit = addEntries('{\n  "env": {\n    "Z": "z"\n  }\n}', [ENTRIES[1]]);
  const commented = edit.text.replace('"z",', '"z", // mine,').replace('"b"\n  }', '"b" }');
  expect(undo(commented, edit)).toBe('{\n  "env": {\n    "Z": "z" // mine,\n     }\n}');
});

test('an item that the user already had is not taken from them', () => {
  const text = '{"permissions":{"allow":["Bash(sonata wait:*)"]}}';
  const edit = addEntries(text, [ENTRIES[2]]);
  expect([edit.text, undo(edit.text, edit)]).toEqual([text, text]);
});
