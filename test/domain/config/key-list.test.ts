import { expect, test } from '@jest/globals';
import { configKeys } from '../../../scripts/config-keys.js';
import { configFile } from '../../../src/domain/config/grammar.js';

/** Every key that holds a value, with its schema. */
function keysOf({ properties = {}, additionalProperties, items, deprecated }) {
  const entry = additionalProperties?.properties ?? items?.properties ?? properties;
  return deprecated ? [] : Object.entries(entry).flatMap(([key, schema]) => [[key, schema], ...keysOf(schema)]);
}

test('the reference gives every key with its description, and each description is a sentence', () => {
  const list = configKeys();
  const keys = keysOf(configFile.schema);
  expect(keys.map(([key]) => key)).toEqual(expect.arrayContaining(['base_url', 'from', 'simple', 'daily_usd']));
  for (const [key, { description }] of keys) {
    expect(description).toMatch(/^[A-Z].*\.$/);
    expect(list).toMatch(new RegExp(`[\`.[]${key}[\`.\\]]`));
    expect(list).toContain(description);
  }
});

test('a key is listed with its values and default, and with whether it is required', () => {
  expect(configKeys()).toMatch(/^- `billing`: .* Values: `subscription`, `metered`\.$/m);
  expect(configKeys()).toMatch(/^- `router`: .* Default: `4100`\.$/m);
  expect(configKeys()).toMatch(/^- `simple`: .* Required\.\n- `normal`: [^.]*\.$/m);
});
