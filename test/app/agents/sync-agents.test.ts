import { expect, test } from '@jest/globals';
import { syncAgents } from '../../../src/app/agents/sync-agents.js';
import { tierAgents } from '../../../src/domain/delegation/agents.js';
import { FakeConfigFiles } from '../../../src/domain/testing/index.js';
import { FakeAgentFiles } from '../../fakes/agent-files.js';

const native = (contextWindow) => ({ native: { gateway: 'acme', id: 'x', contextWindow } });
const models = new Map(
  Object.entries({
    big: native(1_000_000),
    mid: native(200_000),
    small: native(32_000),
    cli: { harness: { name: 'pi', id: 'y' } },
  }),
);
const list = (...keys) => keys.map((key) => ({ key }));
const SPLIT = { simple: list('mid', 'big'), complex: list('big', 'cli') };
const SAME = { simple: list('mid'), complex: list('mid') };

async function sync(agentFiles, tiers, prune = false) {
  const synced = await syncAgents(
    { agentFiles, configFiles: new FakeConfigFiles() },
    { scope: 'project', config: { models, tiers } },
    { prune },
  );
  return Object.fromEntries(synced.right.agents.map(({ name, outcome }) => [name, outcome]));
}

test('an alias has [1m] only when it has native candidates and all of them hold a million', () => {
  const tiers = { code: { ...SPLIT, normal: list('cli') }, plan: SAME };
  expect(tierAgents({ models, tiers }).map(({ alias }) => alias)).toEqual([
    'sonata-code-simple',
    'sonata-code-normal',
    'sonata-code-complex[1m]',
    'sonata-plan',
  ]);
});

test('re-ranking rewrites no file', async () => {
  const files = new FakeAgentFiles();
  await sync(files, { code: SPLIT });
  expect(await sync(files, { code: { ...SPLIT, simple: list('big', 'small') } })).toEqual({
    'code-simple': 'unchanged',
    'code-complex': 'unchanged',
  });
});

test('stale agents are listed, and deleted only on prune', async () => {
  const files = new FakeAgentFiles();
  await sync(files, { code: SPLIT });
  expect(await sync(files, { code: SAME })).toEqual({
    code: 'written',
    'code-simple': 'stale',
    'code-complex': 'stale',
  });
  expect(files.texts.size).toBe(3);
  await sync(files, { code: SAME }, true);
  expect([...files.texts.keys()]).toEqual(['project/code.md']);
});

test('a hand-written agent keeps its name, whatever its file is called', async () => {
  const files = new FakeAgentFiles();
  files.texts.set('project/mine.md', '---\nname: code\n---\n');
  expect(await sync(files, { code: SAME }, true)).toEqual({ code: 'hand-written' });
  expect([...files.texts.keys()]).toEqual(['project/mine.md']);
});

test('an agent is told only of the agents that it may start', async () => {
  const files = new FakeAgentFiles();
  await sync(files, { code: SPLIT, review: SPLIT });
  expect(files.texts.get('project/review-complex.md')).toContain('only these: `review-simple`.');
  expect(files.texts.get('project/review-simple.md')).toContain('Do not start other agents.');
});
