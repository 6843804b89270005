import { expect, test } from '@jest/globals';
import { createConfigEditor } from '../../../src/adapters/config/config-editor.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { dropModels } from '../../../src/app/agents/drop-models.js';
import { sandbox } from '../../support/use-sandbox.js';

const MODELS = `[native.gateways.acme]
base_url = "http://127.0.0.1:9/v1"
[models]
flash = { gateway = "acme", id = "vendor/flash-2" }
big = { gateway = "acme", id = "big" }
kimi = { harness = "codex", id = "kimi" }
`;

async function drop(keys, lists, more = '') {
  const box = sandbox();
  const tiers = Object.entries(lists).map(([tier, list]) => `${tier} = ${JSON.stringify(list)}\n`);
  box.write(box.machineConfig, `${MODELS}[tiers.code]\n${tiers.join('')}${more}`);
  const configEditor = createConfigEditor(machinePaths(box.home, {}));
  const draft = (await configEditor.open({ path: box.machineConfig, scope: 'machine' })).right;
  const { left, right } = dropModels({ configEditor }, draft, keys, draft.config.claude);
  const after = Object.values(right?.draft.config.tiers.code ?? {}).map((list) => list.map(({ key }) => key).join());
  return { refusal: left?.message, after, notes: right?.notes, models: [...(right?.draft.config.models.keys() ?? [])] };
}

const BOTH = { simple: ['flash', 'big@low', 'kimi'], complex: ['big@high', 'big@low', 'flash'] };

test('several models leave at once, at every effort', async () =>
  expect(await drop(['big', 'kimi'], BOTH)).toEqual({ after: ['flash', 'flash'], notes: [], models: ['flash'] }));

test.each([
  [['flash'], 'big'],
  [['flash', 'kimi'], 'big,kimi'],
])("a tier left with nothing for the router takes its neighbour's models: %j", async (simple, wanted) => {
  const { after, notes } = await drop(['flash'], { simple, complex: ['big'] });
  expect([after[0], notes]).toEqual([wanted, [expect.stringMatching(/^code-simple .* code-complex: big\.$/)]]);
});

test('a tier left with harness models only is said to be', async () => {
  const { notes } = await drop(['flash'], { simple: ['flash', 'kimi'], complex: ['kimi'] });
  expect(notes).toEqual([expect.stringContaining('code-simple now has only harness models')]);
});

test.each([
  [['flsh'], BOTH, '', 'Did you mean "flash"?'],
  [['vendor/flash-2'], BOTH, '', 'the id of "flash"'],
  [['nothing-like-it'], BOTH, '', 'It has flash, big, kimi.'],
  [['big@low'], BOTH, '', 'Drop "big" to remove them all'],
  [['big'], BOTH, '[claude]\njudge = "big@low"', 'sonata init --judge off'],
  [['big', 'flash'], BOTH, '[claude]\ngeneral_purpose = "code-simple"', 'sonata init --general-purpose off'],
  [['flash'], { simple: ['flash'], complex: ['flash'] }, '', 'no model is left for code-simple, code-complex'],
  [['flash', 'big', 'kimi'], BOTH, '', '--drop flash,big,kimi --models'],
])('dropping %j is refused with the fix: %#', async (keys, lists, more, fix) =>
  expect((await drop(keys, lists, more)).refusal).toContain(fix),
);
