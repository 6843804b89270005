import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { KNOWN_TABLES, withTables } from '../../../scripts/known-tables.js';
import { isReadOnly, ROLES } from '../../../src/domain/known/roles.js';

const inProject = (path) => new URL(`../../../${path}`, import.meta.url);

test.each(Object.entries(KNOWN_TABLES))('the tables in docs/%s are what `npm run docs` writes', (name, tables) => {
  const page = readFileSync(inProject(`docs/${name}`), 'utf8');
  expect(page).toBe(withTables(page, tables));
});

test.each(ROLES)('the role %s has a prompt', (role) => {
  expect(existsSync(inProject(`roles/${role}.md`))).toBe(true);
});

test('a name without a row may not write', () => {
  expect(['code', 'review', 'constructor'].map(isReadOnly)).toEqual([false, true, true]);
});
