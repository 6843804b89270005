import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { configSchema } from '@sonata/domain';
import { Ajv } from 'ajv';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { parseConfig, parseReadableLines } from '../../../src/adapters/config/parse-config.js';
import { salvageRouterSettings } from '../../../src/domain/config/machine-only.js';
import { ROOT } from '../../support/sandbox.js';
import { runs } from '../../support/runs.js';

const FULL = readFileSync(`${ROOT}/fixtures/every-key.toml`, 'utf8');
const load = (content) => parseConfig('sonata.toml', 'machine', Buffer.from(content));
const fitsSchema = new Ajv({ strict: false }).compile(configSchema);

const LINES = FULL.split('\n');
const line = fc.nat(LINES.length - 1);
const VALUES = [
  '""',
  '[]',
  '{}',
  '[[]]',
  '[{}]',
  'nan',
  '-1',
  '1e999',
  '9007199254740993',
  'true',
  '1979-05-27',
  '07:32:00',
  '"\\u0000"',
  '"@"',
  '{ __proto__ = 1 }',
];
const mutation = fc.oneof(
  line.map((at) => (lines) => lines.toSpliced(at, 1)),
  fc.tuple(line, line).map(
    ([from, to]) =>
      (lines) =>
        lines.toSpliced(to, 0, LINES[from]),
  ),
  fc.tuple(line, fc.constantFrom(...VALUES)).map(
    ([at, value]) =>
      (lines) =>
        lines.toSpliced(at, 1, LINES[at].replace(/= .*/, `= ${value}`)),
  ),
  fc
    .tuple(
      line,
      fc.nat(40),
      fc.oneof(fc.constantFrom(...'[]{}"\'.,=#\\\r'), fc.string({ unit: 'binary', maxLength: 3 })),
    )
    .map(
      ([at, column, text]) =>
        (lines) =>
          lines.toSpliced(at, 1, LINES[at].slice(0, column) + text + LINES[at].slice(column)),
    ),
);

test('however a config is damaged, it loads and fits the schema, or is refused by line', () =>
  fc.assert(
    fc.asyncProperty(fc.array(mutation, { minLength: 1, maxLength: 3 }), async (mutations) => {
      const text = mutations.reduce((lines, mutate) => mutate(lines), LINES).join('\n');
      const loaded = await load(text);
      if (loaded._tag === 'Right') expect(fitsSchema(parse(text.toWellFormed())) || fitsSchema.errors).toBe(true);
      else expect(loaded.left.message).toMatch(/^sonata\.toml(:\d+: |: is not UTF-8)/m);
      expect(loaded.left?.message ?? '').not.toMatch(/undefined|\[object/);
      expect(salvageRouterSettings(parseReadableLines(Buffer.from(text))).port).toBeGreaterThan(0);
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? runs(500)) },
  ));

test.each([`a = ${'['.repeat(100_000)}`, `a = ${'{b='.repeat(5000)}1${'}'.repeat(5000)}`, `[${'a.'.repeat(20_000)}a]`])(
  'absurd nesting is refused: %#',
  async (text) => expect((await load(text)).left.kind).toBe('bad-config'),
);

test('the published schema is the one that the codecs give, and takes a config with every key', async () => {
  expect(JSON.parse(readFileSync(`${ROOT}/docs/sonata.schema.json`, 'utf8'))).toEqual(
    JSON.parse(JSON.stringify(configSchema)),
  );
  expect([(await load(FULL)).left, fitsSchema(parse(FULL)), fitsSchema({ budget: { daily_used: 1 } })]).toEqual([
    undefined,
    true,
    false,
  ]);
});
