import { expect, test } from '@jest/globals';
import { parseRunLink } from '../../../src/adapters/router/access.js';
import { call, CONFIG, PROJECT, studio } from './studio.js';

const env = { CLAUDE_CODE_SESSION_ID: 's' };

function inSession(permissionMode) {
  const setup = studio();
  setup.sessions.records.set('s', { directory: PROJECT, permissionMode });
  const accessOf = async (request = {}) => (await setup.dispatch({ env, ...request })).access;
  return { ...setup, accessOf };
}

test.each([
  ['plan', 'read-only'],
  ['dontAsk', 'read-only'],
  ['default', 'ask'],
  ['constructor', 'ask'],
  [undefined, 'ask'],
  ['acceptEdits', 'edit'],
  ['auto', 'edit'],
  ['bypassPermissions', 'full'],
])('a session in %s gives %s, and the flag cannot raise that', async (mode, access) => {
  const { accessOf, harness } = inSession(mode);
  await accessOf();
  await accessOf({ permissionMode: 'bypassPermissions' });
  await accessOf({ permissionMode: 'plan' });
  await accessOf({ tier: 'review-simple', permissionMode: 'bypassPermissions' });
  expect(harness.tasks.map((task) => task.access)).toEqual([access, access, 'read-only', 'read-only']);
});

test('only outside any session does the flag choose', async () => {
  const { accessOf } = inSession('plan');
  const permissionMode = 'bypassPermissions';
  expect(await accessOf({ env: {} })).toBe('ask');
  expect(await accessOf({ env: {}, permissionMode })).toBe('full');
  expect(await accessOf({ env: { CLAUDE_CODE_SESSION_ID: 'unrecorded' }, permissionMode })).toBe('ask');
  expect(await accessOf({ env: { CLAUDECODE: '1' }, permissionMode })).toBe('ask');
});

test("leave to edit the session's folder does not reach another", async () => {
  const { accessOf } = inSession('acceptEdits');
  expect(await accessOf({ directory: `${PROJECT}/src` })).toBe('edit');
  expect(await accessOf({ directory: `${PROJECT}-other` })).toBe('ask');
});

test("a run that could edit sonata's own state is refused", async () => {
  expect((await studio().dispatch({ directory: '/', permissionMode: 'acceptEdits' })).message).toContain('own state');
});

test('what a harness cannot enforce is refused', async () => {
  const { dispatch, harness } = studio();
  harness.refused.add('ask');
  expect((await dispatch()).message).toMatch(/a via pi: it cannot enforce ask\nb via pi: it cannot/);
  expect(harness.tasks).toEqual([]);
});

test("the calling agent's own mode and task count, whichever agent used a tool last", async () => {
  const { accessOf, runs, clock, script, store } = inSession('bypassPermissions');
  const at = clock.now();
  runs.announced.push(
    { at, command: 'sonata dispatch --tier code-simple "Fix it."', agent: 'careful', permissionMode: 'default' },
    { at, command: 'sonata dispatch --tier code-simple Other', agent: 'bold', permissionMode: 'bypassPermissions' },
  );
  script('a', (host) => host.emit(call(1)));
  expect(await accessOf()).toBe('ask');
  expect(store.attempts).toMatchObject([{ session: 's', agent: 'run1', parentAgent: 'careful', task: 'careful' }]);
});

test('a run starts only runs below itself, with no more access, under its own task and mark', async () => {
  const { dispatch, harness, script, store } = inSession('acceptEdits');
  await dispatch({ env, tier: 'code-complex' });
  const inside = { env: harness.tasks[0].env, permissionMode: 'bypassPermissions' };
  expect((await dispatch({ ...inside, model: 'a' })).message).toContain('code-complex may not start code');
  script('a', (host) => host.emit(call(1)));
  expect(await dispatch(inside)).toMatchObject({ access: 'edit', report: expect.stringContaining('lowered') });
  expect(store.attempts).toMatchObject([{ session: 's', parentAgent: 'run1', task: 'run1' }]);
  expect(harness.tasks[1].env).toEqual({ SONATA_RUN: 'run2', SONATA_RUN_run1: '1', SONATA_RUN_run2: '1' });
  expect((await dispatch({ env: { SONATA_RUN: 'gone' } })).message).toContain('limits are unknown');
});

const ROUTED = {
  ...env,
  CLAUDECODE: '1',
  CLAUDE_PID: '7',
  ANTHROPIC_API_KEY: 'key',
  CLAUDE_CODE_OAUTH_TOKEN: 'login',
  ANTHROPIC_BASE_URL: 'http://127.0.0.1:4100',
  ANTHROPIC_CUSTOM_HEADERS: 'x-sonata-token: old',
  SONATA_SET: 'x=y',
  OPENAI_API_KEY: 'its own',
};

test("a harness inherits nothing of the session's", async () => {
  const { dispatch, harness } = inSession('default');
  await dispatch({ env: ROUTED });
  expect(harness.tasks[0].env).toEqual({ OPENAI_API_KEY: 'its own', SONATA_RUN: 'run1', SONATA_RUN_run1: '1' });
});

test('a native model runs on the claude harness, routed under its run, with nothing of the session', async () => {
  const { dispatch, claude, routerProcess, store } = inSession('default');
  const run = await dispatch({ env: ROUTED, model: 'native@high' });
  const [{ env: given, modelId, level }] = claude.tasks;
  expect([run.state, modelId, level, routerProcess.starts, store.attempts]).toEqual(['DONE', 'native', 'high', 1, []]);
  expect(Object.keys(given).join()).not.toMatch(/SESSION|CLAUDECODE|PID|ANTHROPIC_API_KEY|OAUTH/);
  const [, link] = /^x-sonata-run: (.*)$/m.exec(given.ANTHROPIC_CUSTOM_HEADERS);
  expect(parseRunLink(decodeURIComponent(link))).toEqual({ run: 'run1', role: 'code', session: 's' });
  expect(run.report).not.toContain('unobserved');
});

test.each([
  ['outdated', 1],
  ['frozen', 1],
  [undefined, 0],
])('a claude run replaces a running router only if that has a fault: %s', async (fault, starts) => {
  const { dispatch, routerProcess } = inSession('default');
  routerProcess.find = async () => ({ port: 4100, fault });
  expect([(await dispatch({ model: 'native' })).state, routerProcess.starts]).toEqual(['DONE', starts]);
});

test("a claude run goes to the router, which minds its window, wherever the user's own Claude Code goes", async () => {
  const { dispatch, claude } = studio();
  const own = {
    ANTHROPIC_BASE_URL: 'https://corp.example',
    ANTHROPIC_CUSTOM_HEADERS: 'x-corp: secret',
    CLAUDE_CODE_USE_BEDROCK: '1',
    CLAUDE_CODE_MAX_RETRIES: '2',
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: '99',
    SONATA_SET: 'CLAUDE_CODE_MAX_CONTEXT_TOKENS=99',
    HTTPS_PROXY: 'http://proxy.example',
  };
  await dispatch({ env: own, model: 'native' });
  expect(claude.tasks[0].env).toMatchObject({
    ANTHROPIC_BASE_URL: 'http://127.0.0.1:4100',
    CLAUDE_CODE_MAX_RETRIES: '2',
    NO_PROXY: '127.0.0.1',
  });
  expect(JSON.stringify(claude.tasks[0].env)).not.toMatch(/corp|BEDROCK|MAX_CONTEXT/);
});

test.each([
  [{ harness: 'claude', id: 'claude-opus-5' }, 'Give the model a gateway'],
  [{ harness: 'claude', id: 'opus' }, 'Give the model a gateway'],
  [{ harness: 'claude', gateway: 'acme', id: 'n', harness_id: 'n' }, '"n" is no such key'],
  [{ gateway: 'own', id: 'claude-opus-5' }, "borrows a session's Claude login"],
])('a claude run that would reach Anthropic without a credential is never started: %j', async (m, cause) => {
  const gateways = { ...CONFIG.native.gateways, own: { auth: 'session' } };
  const { dispatch, runs } = studio({ native: { gateways }, models: { m }, tiers: {} });
  expect((await dispatch({ model: 'm' })).message).toContain(cause);
  expect(await runs.list()).toEqual([]);
});

test("a key that a gateway's error quotes is in neither the report nor the log", async () => {
  const { dispatch, script, runs } = studio();
  const key = 'sk-0123456789abcdef';
  script('a', (host) => {
    host.emit({ type: 'step', text: `retrying after bad key ${key}` });
    return { kind: 'failed', message: `401: bad key ${key}` };
  });
  const { id, report } = await dispatch({ env: { ACME_API_KEY: key, SHORT_KEY: 'bad' } });
  expect(report).toContain('401: bad key [hidden]');
  expect(await runs.log(id)).toMatch(/retrying after bad key \[hidden][^]*401: bad key \[hidden]/);
});
