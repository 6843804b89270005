import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { createConfigEditor } from '../../../src/adapters/config/config-editor.js';
import { createConfigFiles } from '../../../src/adapters/config/config-files.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { adoptTrials, editAgents, rankAgent } from '../../../src/app/agents/edit-agents.js';
import { FakePorts } from '../../../src/domain/testing/fake-ports.js';
import { FakeAgentFiles } from '../../fakes/agent-files.js';
import { FakeOutcomes } from '../../fakes/outcomes.js';
import { FakePrompts } from '../../fakes/prompts.js';
import { RANKED_CONFIG, ROUTED_CONFIG, SCORES } from '../../support/ranked-project.js';
import { tried } from '../../support/tried.js';
import { sandbox } from '../../support/use-sandbox.js';

const FILE = 'project/sonata.toml';
const [SIMPLE, COMPLEX] = [0, 1].map((cursor) => ({ action: 'rank', cursor }));
const [WRITE, QUIT] = ['write', 'quit'].map((action) => ({ action, cursor: 0 }));

function setUp(text = RANKED_CONFIG) {
  const box = sandbox();
  box.write(FILE, text);
  const paths = machinePaths(box.home, {});
  const { catalog, clock, credentials } = new FakePorts();
  catalog.score(SCORES);
  const ports = {
    catalog,
    clock,
    credentials,
    outcomes: new FakeOutcomes(),
    repositories: { find: async () => right({ root: box.project, id: 'here' }) },
    agentFiles: new FakeAgentFiles(),
    prompts: new FakePrompts(),
    configEditor: createConfigEditor(paths),
    configFiles: createConfigFiles(paths),
    clientSettings: { layers: async () => right([]), file: () => 'settings.json' },
  };
  return { ...ports, box, run: () => editAgents(ports, box.project) };
}

test('quitting with unwritten changes asks first, and writes nothing', async () => {
  const { box, prompts, agentFiles, run } = setUp();
  prompts.answer('Tiers', SIMPLE, QUIT, QUIT).answer('Rank', ['kimi']).answer('Quit', false, true);
  await run();
  expect([prompts.script, box.read(FILE), agentFiles.texts.size]).toEqual([[], RANKED_CONFIG, 0]);
});

test('a drop that makes the lists equal leaves only their one agent', async () => {
  const { prompts, agentFiles, run } = setUp(ROUTED_CONFIG);
  prompts.answer('Tiers', WRITE, { action: 'drop', cursor: 0 }, WRITE).answer('Which models', ['big']);
  await run();
  await run();
  expect([...agentFiles.texts.keys()]).toEqual([expect.stringMatching(/\/code\.md$/)]);
});

test('a list that is discarded or put back is no change', async () => {
  const { box, prompts, run } = setUp();
  prompts.answer('Tiers', SIMPLE, SIMPLE, COMPLEX, WRITE).answer('Rank', ['kimi'], ['flash', 'kimi'], undefined);
  expect([(await run()).right.isChanged, box.read(FILE)]).toEqual([false, RANKED_CONFIG]);
});

test('a file that changed meanwhile is kept, and the unwritten lists are printed', async () => {
  const { box, prompts, agentFiles, run } = setUp();
  prompts.answer('Tiers', SIMPLE, () => (box.write(FILE, '# theirs\n'), WRITE)).answer('Rank', ['kimi', 'flash']);
  expect((await run()).left).toEqual({
    kind: 'conflict',
    message: expect.stringContaining('\n  tiers.code.simple = ["kimi","flash"]'),
  });
  expect([box.read(FILE), agentFiles.texts.size]).toEqual(['# theirs\n', 0]);
});

test('a config that is refused for a bare candidate can be repaired', async () => {
  const { box, prompts, agentFiles, run } = setUp(RANKED_CONFIG.replace('big@high', 'big'));
  prompts.answer('Tiers', COMPLEX, WRITE).answer('Rank code-complex', ['big@high']);
  await run();
  expect(prompts.asked[0].overview.lists[1].notes).toEqual(['big needs an effort level']);
  expect([box.read(FILE), agentFiles.texts.size]).toEqual([RANKED_CONFIG, 2]);
});

test('while a bare candidate is left, the lists are written and the agents are said not to be', async () => {
  const { box, prompts, run } = setUp(RANKED_CONFIG.replace('big@high', 'big'));
  prompts.answer('Tiers', SIMPLE, WRITE).answer('Rank', ['kimi']);
  expect((await run()).left.message).toMatch(/^Wrote .*not up to date[^]*"big" needs an effort level/);
  expect(box.read(FILE)).toContain("simple  = [ 'kimi' ] # cheap first");
});

test("a role's equal lists can be told apart", async () => {
  const { prompts, run } = setUp(RANKED_CONFIG.replace('"big@high"', '"flash", "kimi"'));
  prompts.answer('Tiers', COMPLEX, WRITE).answer('Rank', ['big@low']);
  expect((await run()).right.synced.agents.map(({ name }) => name)).toEqual(['code-simple', 'code-complex']);
});

test('a legacy config is listed, and sent to init', async () => {
  const { prompts, run } = setUp(RANKED_CONFIG.replace(/\[tiers[^]*/, '[generate.roles]\ncode = ["kimi"]\n'));
  expect((await run()).right.agents).toHaveLength(1);
  expect([prompts.asked, prompts.said]).toEqual([[], [expect.stringContaining('`sonata init`')]]);
});

async function afterTrial() {
  const set = setUp(ROUTED_CONFIG);
  for (const outcome of [...tried('flash', '----', 0.1), ...tried('kimi', '++++', 1)])
    await set.outcomes.record(outcome);
  return set;
}

test('trials change no list until their order is adopted', async () => {
  const { box, prompts, run } = await afterTrial();
  prompts.answer('Tiers', WRITE, { action: 'adopt', cursor: 1 }, WRITE);
  await run();
  expect(box.read(FILE)).toBe(ROUTED_CONFIG);
  await run();
  expect(box.read(FILE)).toBe(ROUTED_CONFIG.replace("'flash', 'kimi'", "'kimi', 'flash'"));
  expect(prompts.asked.slice(1).map(({ overview }) => overview.lists[0].notes)).toEqual([
    ['trials suggest another order'],
    ['changed'],
  ]);
});

test('with an unusable ledger the editor opens and says so, and adopting fails', async () => {
  const set = await afterTrial();
  set.outcomes.problem = { kind: 'bad-file', message: 'It is broken.' };
  expect((await set.run()).right.agents).toHaveLength(2);
  expect(set.prompts.said).toEqual(['Trial results are left out. It is broken.']);
  expect((await adoptTrials(set, set.box.project)).left).toEqual(set.outcomes.problem);
});

test.each([
  [['kimi', 'gone'], 'has no candidate "gone". It has flash, kimi.'],
  [['kimi', 'kimi'], 'names "kimi" twice'],
])('--order %j is refused with its own cause', async (order, cause) => {
  const ports = setUp();
  expect((await rankAgent(ports, ports.box.project, 'code-simple', order)).left.message).toContain(cause);
});
