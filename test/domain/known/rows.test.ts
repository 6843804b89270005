import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { KNOWN_TABLES, withTables } from '../../../scripts/known-tables.js';
import { parseProvider, usualKeyVariable } from '../../../src/app/init/provider-choice.js';
import { distrust } from '../../../src/domain/config/trust.js';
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
  expect(['code', 'review', 'constructor'].map((role) => isReadOnly({ role }))).toEqual([false, true, true]);
});

test('a row alone makes a preset, whose host a project may send only its own key', () => {
  const gateway = { name: 'fireworks-ai', baseUrl: 'https://api.fireworks.ai/inference/v1' };
  expect(parseProvider('fireworks-ai', new Map())).toMatchObject({ right: { ...gateway, isPreset: true } });
  expect(usualKeyVariable(gateway, { keyFromEnvironment: () => 'sk-1' })).toBe('FIREWORKS_API_KEY');

  const question = { source: { scope: 'project', path: 'sonata.toml' }, grants: { origins: new Map() }, hasKey: true };
  const doubtOf = (name) => distrust({ ...question, gateway: { ...gateway, name, auth: 'api-key' } });
  expect(doubtOf('fireworks-ai')).toBeUndefined();
  expect(doubtOf('openai')).toContain('sonata auth trust openai https://api.fireworks.ai');
});
