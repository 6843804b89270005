import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { ownershipLine } from '../../../../src/app/agents/agent-file.js';
import { clientVariables } from '../../../../src/app/client/client-env.js';
import { HARNESSES } from '../../../../src/domain/known/harnesses.js';
import { fail } from '../../../../src/ports/problem.js';
import { ROOT } from '../../../support/sandbox.js';
import { layer, machine, SETTINGS } from '../machine.js';

const ROUTER = { pid: 7, port: 4100, version: '1.0.0', startedAt: 0 };

test('the versions that doctor calls tested are those that the tests run', () => {
  const pinnedIn = (folder) => JSON.parse(readFileSync(`${ROOT}/fixtures/${folder}/package.json`, 'utf8')).dependencies;
  const tested = Object.values(HARNESSES).map(({ npmPackage, testedVersion }) => [npmPackage, testedVersion]);
  expect({ ...pinnedIn('programs'), ...pinnedIn('harnesses') }).toMatchObject(Object.fromEntries(tested));
});

test('a missing Claude Code fails, and an untested one is a note', async () => {
  const it = await machine();
  it.probes.claude = right('9.0.0');
  expect(await it.says('Claude Code')).toMatch(/^note 9\.0\.0 has not been tested/);
  it.probes.claude = fail('not-found', 'it is not on the PATH');
  expect(await it.says('Claude Code')).toMatch(/^FAIL .*npm install -g/);
});

test('missing, outdated and stale agents are named, and left as they are', async () => {
  const it = await machine({ first: {}, second: {} });
  const { texts } = it.agentFiles;
  texts.delete('machine/code-simple.md');
  texts.set('machine/code-complex.md', `${texts.get('machine/code-complex.md')}edited`);
  texts.set('machine/plan.md', `name: plan\n${ownershipLine('plan')}`);
  const before = new Map(texts);
  expect((await it.says('agents')).split('\n')).toEqual([
    'FAIL missing: code-simple -> Run `sonata sync`.',
    'FAIL outdated: code-complex -> Run `sonata sync`.',
    'FAIL stale, with no tier behind them: plan -> Run `sonata sync --prune`.',
  ]);
  expect(texts).toEqual(before);
});

test.each([
  ['project/mine.md', () => 'name: code\nmodel: opus', /^FAIL code is shadowed by project\/mine\.md/],
  ['machine/code.md', () => 'name: code\nmodel: sonata-code', /^note code is shadowed/],
  ['project/code.md', (text) => `${text}older`, /^FAIL .*`rm project\/code\.md`/],
  ['project/code.md', (text) => text, /^ok/],
])('%s shadows an agent unless it is the same file', async (path, textOf, said) => {
  const it = await machine();
  it.agentFiles.texts.set(path, textOf(it.agentFiles.texts.get('machine/code.md')));
  expect(await it.says('agents')).toMatch(said);
});

test('an agent that another config made, and this one does not serve, is a note', async () => {
  const it = await machine();
  it.agentFiles.texts.set('project/plan.md', `name: plan\n${ownershipLine('plan')}`);
  expect(await it.says('agents')).toMatch(/^ok .*\nnote .*project\/plan\.md/);
});

test("a window for all agents is a note if it is sonata's, and not if it is the user's", async () => {
  const it = await machine();
  const window = { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '64000' };
  it.layers.unshift(layer('local', 'local.json', window));
  expect(await it.says('routing')).toBe(`ok on in ${SETTINGS}`);
  it.layers[0] = layer('local', 'local.json', { ...window, SONATA_SET: 'CLAUDE_CODE_MAX_CONTEXT_TOKENS=64000' });
  expect(await it.says('routing')).toMatch(/\nnote local.json .*64000 tokens -> Run `sonata sync`/);
});

test('routing that is off is a note, and routing with an old token fails', async () => {
  const it = await machine();
  it.layers = [];
  expect(await it.says('routing')).toMatch(/^note off.*`sonata route on`/);
  it.layers = [layer('user', SETTINGS, clientVariables({ port: 4100, token: 'old' }, {}), true)];
  expect(await it.says('routing')).toMatch(/^FAIL .*token has changed -> Run `sonata route on --global`/);
});

test('a session that `sonata code` started is healthy with no hooks in any file', async () => {
  const it = await machine();
  it.layers = [layer('environment', 'the environment', it.layers[0].variables)];
  it.probes.settings = [];
  it.router = ROUTER;
  expect((await it.diagnose()).ok).toBe(true);
});

test.each([
  [{ hook: right({ port: 4100, didRefuse: false }) }, /^FAIL .*forbidden delegation.*route on --global/],
  [{ hook: right({ port: 5000, didRefuse: true }) }, /^FAIL .*port 5000, not 4100/],
  [{ hook: fail('unavailable', 'not found') }, /^FAIL .*does not work: not found/],
  [{ settings: [{ path: SETTINGS }] }, /^FAIL .*before an Agent call/],
  [{ settings: [{ path: '/a', disableAllHooks: true }] }, /^FAIL .*"disableAllHooks" from \/a/],
  [{ settings: [{ disableAllHooks: false }, { disableAllHooks: true, delegationHook: 'hook' }] }, /^ok/],
])('hooks must run and refuse: %j', async (probes, said) => {
  const it = await machine();
  Object.assign(it.probes, probes);
  expect(await it.says('hooks')).toMatch(said);
});

test.each([
  [undefined, undefined, /^ok down; the hooks start it/],
  [undefined, 'another program', /^FAIL port 4100 is held by another program.*\[native\.ports\]/],
  [ROUTER, undefined, /^ok up/],
  [{ ...ROUTER, fault: 'frozen' }, undefined, /^FAIL .*pid 7.*frozen.*sonata restart/],
  [{ ...ROUTER, version: '1.1.0' }, undefined, /^FAIL .*1\.1\.0.*sonata restart/],
  [{ ...ROUTER, port: 5000 }, undefined, /^FAIL .*port 5000.*sonata restart/],
])('the router %j, with its port held by %s', async (router, holder, said) => {
  const it = await machine();
  [it.router, it.stranger] = [router, holder];
  expect(await it.says('router')).toMatch(said);
});

test('a router that is down fails when no hook will start it', async () => {
  const it = await machine();
  it.layers = [{ ...it.layers[0], hasHooks: false }];
  expect(await it.says('router')).toMatch(/^FAIL .*sonata serve --daemon/);
});
