import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { editToml } from '../../../../src/adapters/config/toml/edit-toml.js';
import { runs } from '../../../support/runs.js';

const set = (path, value) => ({ path: path.split('/'), value });
const drop = (path) => ({ path: path.split('/') });

test('a file written from nothing reads as a person would write it', () => {
  const long = ['a', 'b', 'c'].map((letter) => letter.repeat(30));
  const text = editToml('', [
    set('native/gateways/acme/base_url', 'https://acme.example/v1'),
    set('models/flash-4.1/gateway', 'acme'),
    set('tiers/code/simple', ['flash-4.1', 'big@high']),
    set('tiers/code/complex', long),
    set('models/big/gateway', 'acme'),
    set('models/flash-4.1/context_window', 128000),
    set('schema_version', 2),
    set('gateway_order', ['acme']),
  ]);
  expect(text).toBe(`schema_version = 2
gateway_order = ["acme"]

[native.gateways.acme]
base_url = "https://acme.example/v1"

[models."flash-4.1"]
gateway = "acme"
context_window = 128000

[models.big]
gateway = "acme"

[tiers.code]
simple = ["flash-4.1", "big@high"]
complex = [
${long.map((item) => `  "${item}",`).join('\n')}
]
`);
});

describe.each([
  ['LF', (text) => text],
  ['a BOM, CRLF and no last line break', (text) => `\uFEFF${text.trimEnd().replaceAll('\n', '\r\n')}`],
])('with %s', (_name, saved) => {
  test.each([
    ['an equal value keeps its spelling', "[t]\nn = 1_000\nl = [ 'a' ]\n", [set('t/n', 1000), set('t/l', ['a'])]],
    ['removing what is not there changes nothing', '[t]\na = 1\n', [drop('t/b'), drop('u')]],
    ['a value changes in place', '["t"]\n  a   = 1  # 🎻\n', [set('t/a', 2)], '["t"]\n  a   = 2  # 🎻\n'],
    ['a key follows its table', '[t]\n  a = 1 # x\n', [set('t/b', true)], '[t]\n  a = 1 # x\n  b = true\n'],
    [
      'a top-level key goes above the first table and its comment',
      '#:schema s.json\n# about t\n[t]\n',
      [set('v', 2)],
      '#:schema s.json\n\nv = 2\n\n# about t\n[t]\n',
    ],
    [
      'a table goes after its kin and their closing comments',
      '[m.a]\nx = 1\n# y = 2\n\n# about t\n[t]\n',
      [set('m/b/x', 1)],
      '[m.a]\nx = 1\n# y = 2\n\n[m.b]\nx = 1\n\n# about t\n[t]\n',
    ],
    ['dotted keys stay dotted', '[t]\nc.s = 1\nz = 1\n', [set('t/c/n', 2)], '[t]\nc.s = 1\nc.n = 2\nz = 1\n'],
    [
      'inline tables stay inline',
      '[t]\nc = { s = 1, u = 2 }\nd = {}\n',
      [set('t/c/n', ['a']), drop('t/c/s'), set('t/d/x/y', 1)],
      '[t]\nc = { u = 2, n = ["a"] }\nd = { x.y = 1 }\n',
    ],
    [
      'a table goes with its parts, and every comment stays',
      '# one\n[g.a]\n# inside\nx = 1 # beside\n\n# two\n[t]\n\n[[g.a.w]]\ny = 1\n',
      [drop('g')],
      '# one\n# inside\n# beside\n\n# two\n[t]\n',
    ],
    ['a list keeps its spacing', "\nl = [ 'a','b' ] # c\n", [set('l', ['b', 'c', 'a'])], `\nl = [ 'b',"c",'a' ] # c\n`],
    [
      'a list that outgrows its line gets one for each item',
      '\nl = ["a"] # c\n',
      [set('l', ['a', 'b'.repeat(90)])],
      `\nl = [\n  "a",\n  "${'b'.repeat(90)}",\n] # c\n`,
    ],
    ['a tall list stays tall', 'l = [\n\t"a",\n]\n', [set('l', ['b', 'a'])], 'l = [\n\t"b",\n\t"a",\n]\n'],
    [
      'comments move with their items',
      'l = [ # top\n    # above, a\n    "a",  # beside, a\n    "b" # beside b\n    # end\n] # after\n',
      [set('l', ['b', 'a', 'c'])],
      'l = [ # top\n    "b", # beside b\n    # above, a\n    "a",  # beside, a\n    "c"\n    # end\n] # after\n',
    ],
    [
      'an item that leaves is commented out if it has a comment',
      'l = [\n  "a", # slow\n  "b",\n  "c",\n]\n',
      [set('l', ['c'])],
      'l = [\n  "c",\n  # "a", # slow\n]\n',
    ],
  ])('%s', (_rule, before, edits, after = before) => {
    expect(editToml(saved(before), edits)).toBe(saved(after));
  });
});

const plain = (text) => JSON.parse(JSON.stringify(parse(text.replace(/^\uFEFF/, ''))));

test('any text is quoted safely, as a key and as a value', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }));
  fc.assert(
    fc.property(text, text, (key, value) => {
      const edits = [
        { path: [`t${key}`, `k${key}`], value },
        { path: ['l'], value: [value] },
      ];
      expect(plain(editToml('', edits))).toEqual({ [`t${key}`]: { [`k${key}`]: value }, l: [value] });
    }),
  );
});

describe('after any edits', () => {
  const table = fc.array(fc.constantFrom('a', 'b', 'c.d'), { maxLength: 3 });
  const leaf = fc.constantFrom('x', 'y');
  const value = fc.oneof(fc.integer(), fc.boolean(), fc.array(fc.constantFrom('p', 'q', 'r', '#,]')));
  const edit = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.tuple(table, leaf, value).map(([keys, key, value]) => ({ path: [...keys, key], value })),
    },
    fc.tuple(table, fc.constantFrom('a', 'x')).map(([keys, key]) => ({ path: [...keys, key] })),
  );
  const spelled = (keys) => keys.map((key) => (key.includes('.') ? `'${key}'` : key)).join('.');
  const written = fc.constantFrom(
    '1',
    '"""\n[a]\n"""',
    '[]',
    '[ # only\n]',
    '["p", "q"]',
    '[\n  "p", # one, two\n\n  # three\n  "q"\n]',
    '["p" # one\n  , "q", "r", # two\n]',
  );
  const block = fc.oneof(
    table.map((keys) => `[${spelled(keys)}] # header`),
    fc.tuple(table, leaf, written).map(([keys, key, text]) => `${spelled([...keys, key])} = ${text}`),
    fc.tuple(leaf, written).map(([key, text]) => `  ${key} = ${text} # note`),
    fc.constantFrom('a = {}', 'b = { x = 1, a.y = ["p"], b = { x = 2 } }', 'a = {\n x = 1, # c\n y = 2 # d\n}'),
    fc.constantFrom('', '# comment'),
  );
  const isToml = (blocks) => {
    try {
      return Boolean(parse(blocks.join('\n')));
    } catch {
      return false;
    }
  };
  const blocks = fc
    .array(block, { maxLength: 14, size: 'max' })
    .map((all) => all.reduce((kept, next) => (isToml([...kept, next]) ? [...kept, next] : kept), []));

  /** Values by their paths, which leaves out empty tables. */
  const leaves = (data, path = '') =>
    Object.entries(data).flatMap(([key, part]) =>
      typeof part === 'object' && !Array.isArray(part) ? leaves(part, `${path}${key}/`) : [[`${path}${key}/`, part]],
    );
  const nameOf = (path) => `${path.join('/')}/`;

  test('the file parses to the edited data', () => {
    fc.assert(
      fc.property(blocks, fc.constantFrom('\n', '\r\n'), fc.array(edit), (lines, lineBreak, edits) => {
        const before = lines.join('\n').replaceAll('\n', lineBreak);
        let expected = leaves(plain(before));
        for (const { path, value } of edits) {
          expected = expected.filter(([name]) => !name.startsWith(nameOf(path)));
          if (value !== undefined) expected.push([nameOf(path), value]);
        }
        expect(Object.fromEntries(leaves(plain(editToml(before, edits))))).toEqual(Object.fromEntries(expected));
      }),
      { numRuns: runs(500) },
    );
  });

  test('many new tables at once give the text that they would one by one', () => {
    const field = fc.tuple(fc.constantFrom('a', 'b', 'm', 'n', 'o'), fc.constantFrom([], ['price']), leaf, value);
    fc.assert(
      fc.property(blocks, fc.array(field), (lines, fields) => {
        const text = lines.map((line) => `${line}\n`).join('');
        const edits = fields.map(([name, inner, key, value]) => ({ path: ['a', name, ...inner, key], value }));
        expect(editToml(text, edits)).toBe(edits.reduce((edited, each) => editToml(edited, [each]), text));
      }),
      { numRuns: runs(200) },
    );
  });

  test('the lines that an edit does not concern are unchanged, and in their order', () => {
    fc.assert(
      fc.property(blocks, edit, (lines, { path, value }) => {
        const after = editToml(`${lines.join('\n')}\n`, [{ path, value }]);
        let [header, from] = ['', 0];
        for (const line of lines.filter(Boolean)) {
          const isHeader = line.startsWith('[');
          const key = /^\[?\s*([^\]=#]*?) ?[\]=]/.exec(line)?.[1].match(/'[^']*'|\w/g) ?? [];
          const own = key.map((part) => `${part.replaceAll("'", '')}/`).join('');
          if (isHeader) header = own;
          const name = isHeader ? own : header + own;
          const isInlineHolder = line.includes('{') && nameOf(path).startsWith(name);
          if (name.startsWith(nameOf(path)) || isInlineHolder) continue;
          expect(after.slice(from)).toContain(`${line}\n`);
          from = after.indexOf(`${line}\n`, from) + line.length;
        }
      }),
      { numRuns: runs(500) },
    );
  });
});
