import { expect, test } from '@jest/globals';
import { repositoryName } from '../../../src/adapters/team/project-name.js';
import { sharedAttempt, sharedId, sharedName, sharedOutcome } from '../../../src/adapters/team/shared.js';
import { startOf } from '../store/ledger.js';

const cost = { priced: 7, covered: 0, unpricedTokens: 0 };
const usage = { input: 1.5, cacheRead: 2, cacheWrite: 3, output: 4, reasoning: 0 };

test('no field of a call carries a path, a key or what PostgreSQL rejects', () => {
  const path = '/home/secret/x\0\ud800.gguf';
  const fields = ['id', 'requestId', 'project', 'session', 'agent', 'parentAgent', 'task', 'alias', 'role', 'model'];
  const named = [...fields, 'gateway', 'modelId', 'sessionModel', 'addedLater'].map((field) => [field, path]);
  const start = startOf({ ...Object.fromEntries(named), passedOver: [{ candidate: path, kind: 'cap' }] });
  const shared = sharedAttempt({ ...start, outcome: 'answered', isEstimated: false, usage, cost }, 'app');
  expect(JSON.stringify(shared)).not.toMatch(/secret|\\u0000|\\ud800/);
  expect(shared).toMatchObject({ project: 'app', cost, usage: { input: 2, output: 4 } });
});

test.each([
  ['/home/me/models/qwen.gguf', 'qwen.gguf'],
  ['clients/acme/qwen.gguf', 'qwen.gguf'],
  ['C:\\Users\\me\\qwen', 'qwen'],
  ['~/models/qwen/', 'qwen'],
  ['vllm//srv/me/qwen', 'qwen'],
  ['https://me:key@host?token=key', 'host'],
  ['accounts/fireworks/models/glm-4.6', 'accounts/fireworks/models/glm-4.6'],
  ['hf.co/unsloth/Qwen3-GGUF:Q4_K_M', 'hf.co/unsloth/Qwen3-GGUF:Q4_K_M'],
  ['openrouter/~anthropic/claude-latest', 'openrouter/~anthropic/claude-latest'],
])('the model %s is shared as %s', (id, shared) => {
  expect(sharedName(id)).toBe(shared);
});

test('usual ids stay, and any other becomes a digest that can be asked for', () => {
  for (const id of [crypto.randomUUID(), `main-${crypto.randomUUID()}`, 'a0123456789abcdef', '1f2e3d4c'])
    expect(sharedId(id)).toBe(id);
  const digest = sharedId(`sk-${'a'.repeat(32)}`);
  expect(digest).toMatch(/^[\da-f]{20}$/);
  expect(sharedId(digest)).toBe(digest);
});

test("only a trial's outcome is shared, and without its folder", () => {
  const outcome = { id: 'o', at: 1, project: '/secret', role: 'code', model: 'm', gateway: 'g', modelId: 'i', cost };
  const trial = { repository: 'r', task: 't' };
  expect(sharedOutcome({ ...outcome, source: 'check' })).toBeUndefined();
  expect(sharedOutcome({ ...outcome, source: 'trial', trial })).toEqual({
    ...outcome,
    project: undefined,
    source: 'trial',
    trial,
  });
});

test.each([
  ['git@example.com:acme/app.git', 'app'],
  ['example.com:app', 'app'],
  ['ssh://git@example.com:2222/acme/app.git/', 'app'],
  ['https://me:p%40ss@example.com/acme/_git/app?token=a@b/c#d', 'app'],
  ['/home/me/app/.git', 'app'],
  ['file:///home/me/app.git', 'app'],
  ['C:\\me\\app', 'app'],
  ['https://me:token@example.com', undefined],
  ['ext::ssh -i /home/me/key host', undefined],
  ['..', undefined],
])('the remote %s is of the repository %s', (remote, name) => {
  expect(repositoryName(remote)).toBe(name);
});
