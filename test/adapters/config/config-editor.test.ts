import { lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { createConfigEditor } from '../../../src/adapters/config/config-editor.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { sandbox } from '../../support/use-sandbox.js';

const cap = (value) => [{ path: ['budget', 'daily_usd'], value }];

function setUp(text) {
  const box = sandbox();
  const place = { path: `${box.project}/sonata.toml`, scope: 'project' };
  if (text !== undefined) box.write(place.path, text);
  const editor = createConfigEditor(machinePaths(box.home, {}));
  const edited = async (edits) => editor.edit((await editor.open(place)).right, edits);
  return { box, place, editor, edited };
}

test('a missing file opens empty, and saving leaves nothing else in the project', async () => {
  const { box, place, editor, edited } = setUp();
  const draft = (await edited(cap(2.5))).right;
  expect([draft.before, draft.config.budget.dailyUsd, box.exists(place.path)]).toEqual([undefined, 2.5, false]);
  await editor.save(draft);
  expect([box.read(place.path), readdirSync(box.project)]).toEqual(['[budget]\ndaily_usd = 2.5\n', ['sonata.toml']]);
});

test('a linked file stays linked, and keeps its mode and its BOM', async () => {
  const { box, place, editor, edited } = setUp();
  box.write('dotfiles/sonata.toml', '\uFEFF[budget]\r\ndaily_usd = 1', 0o640);
  symlinkSync(box.path('dotfiles/sonata.toml'), place.path);
  await editor.save((await edited(cap(2))).right);
  expect(box.read('dotfiles/sonata.toml')).toBe('\uFEFF[budget]\r\ndaily_usd = 2');
  expect([lstatSync(place.path).isSymbolicLink(), statSync(place.path).mode & 0o777]).toEqual([true, 0o640]);
});

test.each([undefined, '# old\n'])('a file that was %j and has changed is not overwritten', async (text) => {
  const { box, place, editor, edited } = setUp(text);
  const draft = (await edited(cap(2))).right;
  box.write(place.path, '# new\n');
  expect([(await editor.save(draft)).left.kind, box.read(place.path)]).toEqual(['conflict', '# new\n']);
});

test('of two drafts that are saved at once, one is refused', async () => {
  const { editor, edited } = setUp('');
  const drafts = [(await edited(cap(1))).right, (await edited(cap(2))).right];
  const saved = await Promise.all(drafts.map((draft) => editor.save(draft)));
  expect(saved.map((result) => result.left?.kind).sort()).toEqual(['conflict', undefined]);
});

test('only the joint result of the edits has to be a config', async () => {
  const { edited } = setUp('');
  expect((await edited(cap(-1))).left.message).toMatch(/would break .*sonata\.toml.*\n {2}budget\.daily_usd: /);
  expect((await edited([...cap(-1), ...cap(1)])).right.config.budget.dailyUsd).toBe(1);
});

test.each(['[budget', 'budgett = 1', Buffer.from('# caf\xe9', 'latin1')])('%j is not opened', async (text) => {
  const { place, editor } = setUp(text);
  expect((await editor.open(place)).left.kind).toBe('bad-config');
});
